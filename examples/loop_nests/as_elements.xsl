<?xml version="1.0" encoding="UTF-8"?>
<!-- Calls beginLoopNest and endLoopNest around each nest of loops. The calls are elements. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="identity.xsl"/>

  <xsl:template match="SgForStatement[.//SgForStatement and not(ancestor::SgForStatement)]">
    <xsl:call-template name="call">
      <xsl:with-param name="name" select="'beginLoopNest'"/>
    </xsl:call-template>
    <xsl:apply-imports/>
    <xsl:call-template name="call">
      <xsl:with-param name="name" select="'endLoopNest'"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template name="call">
    <xsl:param name="name"/>
    <SgExprStatement>
      <SgFunctionCallExp>
        <SgFunctionRefExp name="{$name}"/>
        <SgExprListExp/>
      </SgFunctionCallExp>
    </SgExprStatement>
  </xsl:template>
</xsl:stylesheet>
