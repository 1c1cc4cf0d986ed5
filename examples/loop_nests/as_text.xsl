<?xml version="1.0" encoding="UTF-8"?>
<!-- Calls beginLoopNest and endLoopNest around each nest of loops. The calls are raw text. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="identity.xsl"/>

  <xsl:template match="SgForStatement[.//SgForStatement and not(ancestor::SgForStatement)]">
    <xsl:text>beginLoopNest();</xsl:text>
    <xsl:apply-imports/>
    <xsl:text>endLoopNest();</xsl:text>
  </xsl:template>
</xsl:stylesheet>
