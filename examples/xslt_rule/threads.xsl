<?xml version="1.0" encoding="UTF-8"?>
<!-- Shares each loop under `!$xev threads` among OpenMP threads. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="identity.xsl"/>

  <xsl:template match="SgFortranDo[preceding-sibling::*[1]/SgPragma/@pragma = 'xev threads']">
    <xsl:text>!$omp parallel do</xsl:text>
    <xsl:apply-imports/>
    <xsl:text>!$omp end parallel do</xsl:text>
  </xsl:template>
</xsl:stylesheet>
