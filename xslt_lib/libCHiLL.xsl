<?xml version="1.0" encoding="UTF-8"?>
<!-- All of libXev.xsl, and the modes that are named after CHiLL's commands. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="libXev.xsl"/>

  <xsl:template match="*" mode="chillUnroll">
    <xsl:param name="loopName"/>
    <xsl:param name="factor" select="'?factor'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillUnroll" rule="loop unroll_jam({$factor})" at="{$loopName}" otherwise="loop unroll({$factor})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chillUnrollJam">
    <xsl:param name="loopName"/>
    <xsl:param name="factor" select="'?factor'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillUnrollJam" rule="loop unroll_jam({$factor})" at="{$loopName}" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chillPermute">
    <xsl:param name="firstLoop" select="'?firstLoop'"/>
    <xsl:param name="secondLoop" select="'?secondLoop'"/>
    <xsl:param name="thirdLoop"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillPermute" rule="loop permute({$firstLoop},{$secondLoop}{substring(',', 1, string($thirdLoop) != '')}{$thirdLoop})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chillTile">
    <xsl:param name="size1" select="'?size1'"/>
    <xsl:param name="size2" select="'?size2'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillTile" rule="loop tile({$size1},{$size2})" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chillSplit">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillSplit" rule="loop fission" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chillFuse">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chillFuse" rule="loop fuse" how="previous" clauses="{$clauses}">
        <xsl:copy-of select="preceding-sibling::*[not(self::SgPragmaDeclaration or self::PreprocessingInfo)][1]"/>
      </XevApply>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <!-- The names of 2014. -->

  <xsl:template match="*" mode="chill_unroll">
    <xsl:param name="var"/>
    <xsl:param name="max" select="'?max'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_unroll" rule="loop unroll_jam({$max})" at="{$var}" otherwise="loop unroll({$max})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chill_unroll_jam">
    <xsl:param name="var"/>
    <xsl:param name="max" select="'?max'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_unroll_jam" rule="loop unroll_jam({$max})" at="{$var}" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chill_permute">
    <xsl:param name="firstLoop" select="'?firstLoop'"/>
    <xsl:param name="secondLoop" select="'?secondLoop'"/>
    <xsl:param name="thirdLoop"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_permute" rule="loop permute({$firstLoop},{$secondLoop}{substring(',', 1, string($thirdLoop) != '')}{$thirdLoop})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chill_tile">
    <xsl:param name="loopName" select="'?loopName'"/>
    <xsl:param name="size" select="'?size'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_tile" rule="loop strip_mine" at="{$loopName}" size="{$size}" how="outermost"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chill_split">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_split" rule="loop fission" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="chill_fuse">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="chill_fuse" rule="loop fuse" how="previous" clauses="{$clauses}">
        <xsl:copy-of select="preceding-sibling::*[not(self::SgPragmaDeclaration or self::PreprocessingInfo)][1]"/>
      </XevApply>
    </xsl:with-param></xsl:call-template>
  </xsl:template>
</xsl:stylesheet>
