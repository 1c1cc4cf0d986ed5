<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:exsl="http://exslt.org/common">
  <xsl:import href="libCHiLL.xsl"/>

  <xsl:template match="*" mode="xevInitHook">
    <xsl:apply-templates select="." mode="xevFindDirective">
      <xsl:with-param name="directiveName" select="'xev loop_tag'"/>
    </xsl:apply-templates>
  </xsl:template>

  <xsl:template match="*" mode="xevMoveHook">
    <xsl:apply-templates select="." mode="xevGoToHere"/>
  </xsl:template>

  <xsl:template match="*" mode="xevTransformationHook">
    <xsl:variable name="jammed">
      <xsl:apply-templates select="." mode="chillUnrollJam">
        <xsl:with-param name="loopName" select="'j'"/>
        <xsl:with-param name="factor" select="4"/>
      </xsl:apply-templates>
    </xsl:variable>
    <xsl:apply-templates select="exsl:node-set($jammed)" mode="chillUnroll">
      <xsl:with-param name="loopName" select="'i'"/>
      <xsl:with-param name="factor" select="2"/>
    </xsl:apply-templates>
  </xsl:template>
</xsl:stylesheet>
