<?xml version="1.0" encoding="UTF-8"?>
<!-- Edits that no rule checks: renaming variables, and text beside a statement or in its place. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:exsl="http://exslt.org/common" xmlns:xev="urn:xevolver" exclude-result-prefixes="exsl xev">

  <xsl:template match="*" mode="xevVarReplace">
    <xsl:param name="from"/>
    <xsl:param name="to"/>
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:variable name="names"
          select="self::SgVarRefExp/@name | self::XevApply/@*[contains(' at within with ', concat(' ', name(), ' '))]"/>
      <xsl:for-each select="$names[string() and xev:key(.) = xev:key($from)]">
        <xsl:attribute name="{name()}"><xsl:value-of select="$to"/></xsl:attribute>
      </xsl:for-each>
      <xsl:apply-templates mode="xevVarReplace">
        <xsl:with-param name="from" select="$from"/>
        <xsl:with-param name="to" select="$to"/>
      </xsl:apply-templates>
    </xsl:copy>
  </xsl:template>

  <xsl:template match="*" mode="xevEmitVar">
    <xsl:param name="varName"/>
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:if test="self::SgVarRefExp">
        <xsl:attribute name="name"><xsl:value-of select="$varName"/></xsl:attribute>
      </xsl:if>
      <xsl:apply-templates mode="xevEmitVar">
        <xsl:with-param name="varName" select="$varName"/>
      </xsl:apply-templates>
    </xsl:copy>
  </xsl:template>

  <!--
    Text around `result`, which is what has become of this statement. A statement carries the lines around it,
    so the cpp lines among them, which are those of type 6 and up, are taken out to keep the text in its #if.
  -->
  <xsl:template name="xevSurround">
    <xsl:param name="before"/>
    <xsl:param name="result"/>
    <xsl:param name="after"/>
    <xsl:variable name="lines" select="PreprocessingInfo[not(@trailing or @within)]"/>
    <xsl:variable name="above" select="$lines[@pos = 2][(.|following-sibling::*)[@pos = 2][@type &gt; 5]]"/>
    <xsl:variable name="below" select="$lines[@pos = 3][(.|preceding-sibling::*)[@pos = 3][@type &gt; 5]]"/>
    <xsl:copy-of select="$above"/>
    <xsl:value-of select="concat($before, '&#10;')"/>
    <xsl:for-each select="exsl:node-set($result)/node()[not(self::PreprocessingInfo[@line = ($above|$below)/@line])]">
      <xsl:copy>
        <xsl:copy-of select="@*|node()[not(self::PreprocessingInfo[@line = ($above|$below)/@line])]"/>
      </xsl:copy>
    </xsl:for-each>
    <xsl:value-of select="concat('&#10;', $after, '&#10;')"/>
    <xsl:copy-of select="$below"/>
  </xsl:template>

  <!-- Text in this statement's place. Its label and the lines around it stay. -->
  <xsl:template name="xevReplace">
    <xsl:param name="text"/>
    <xsl:variable name="lines" select="PreprocessingInfo[not(@trailing or @within)]"/>
    <xsl:copy-of select="$lines[@pos = 2]"/>
    <xsl:if test="string(@label)"><SgLabelStatement nlabel="{@label}"/></xsl:if>
    <xsl:value-of select="concat($text, '&#10;')"/>
    <xsl:copy-of select="$lines[@pos = 3]"/>
  </xsl:template>
</xsl:stylesheet>
