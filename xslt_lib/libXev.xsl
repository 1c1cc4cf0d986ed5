<?xml version="1.0" encoding="UTF-8"?>
<!-- The original Xevolver's modes. Each loop mode only asks for a rule: see requests.xsl. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="identity.xsl"/>
  <xsl:import href="requests.xsl"/>
  <xsl:import href="hooks.xsl"/>
  <xsl:import href="edits.xsl"/>

  <xsl:template match="*" mode="xevApply">
    <xsl:param name="loopName"/>
    <xsl:param name="rule" select="'?rule'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevApply" rule="{$rule}" at="{$loopName}" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopUnroll">
    <xsl:param name="loopName"/>
    <xsl:param name="factor" select="'?factor'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopUnroll" rule="loop unroll_jam({$factor})" at="{$loopName}" otherwise="loop unroll({$factor})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopInterchange">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopInterchange" rule="loop interchange" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopTile">
    <xsl:param name="size1" select="'?size1'"/>
    <xsl:param name="size2" select="'?size2'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopTile" rule="loop tile({$size1},{$size2})" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopStripMining">
    <xsl:param name="size" select="'?size'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopStripMining" rule="loop strip_mine({$size})" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopSkewing">
    <xsl:param name="index"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopSkewing" rule="loop skew(1)" how="enclosing" with="{$index}" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopReversal">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopReversal" rule="loop reverse" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopFission">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopFission" rule="loop fission" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopFusion">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopFusion" rule="loop fuse" how="previous" clauses="{$clauses}">
        <xsl:copy-of select="preceding-sibling::*[not(self::SgPragmaDeclaration or self::PreprocessingInfo)][1]"/>
      </XevApply>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopCollapse">
    <xsl:param name="firstLoop" select="'?firstLoop'"/>
    <xsl:param name="secondLoop" select="'?secondLoop'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopCollapse" rule="loop collapse(2)" at="{$firstLoop}" how="adjacent" with="{$secondLoop}"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopUnswitching">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopUnswitching" rule="loop unswitch" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopInversion">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopInversion" rule="loop invert" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopUnrollUndo">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopUnrollUndo" rule="loop reroll" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevLoopTileUndo">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="xevLoopTileUndo" rule="loop untile" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <!-- The names of 2014. -->

  <xsl:template match="*" mode="loop_unroll">
    <xsl:param name="var"/>
    <xsl:param name="max" select="'?max'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_unroll" rule="loop unroll_jam({$max})" at="{$var}" otherwise="loop unroll({$max})"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="loop_interchange">
    <xsl:param name="loopName"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_interchange" rule="loop interchange" at="{$loopName}" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="loop_tile">
    <xsl:param name="loopName" select="'?loopName'"/>
    <xsl:param name="size" select="'?size'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_tile" rule="loop strip_mine" at="{$loopName}" size="{$size}" how="outermost"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="loop_collapse">
    <xsl:param name="firstLoop" select="'?firstLoop'"/>
    <xsl:param name="secondLoop" select="'?secondLoop'"/>
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_collapse" rule="loop collapse(2)" at="{$firstLoop}" how="adjacent" with="{$secondLoop}"
          clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="loop_fission">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_fission" rule="loop fission" clauses="{$clauses}"/>
    </xsl:with-param></xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="loop_fusion">
    <xsl:param name="clauses"/>
    <xsl:call-template name="xevRequest"><xsl:with-param name="request">
      <XevApply mode="loop_fusion" rule="loop fuse" how="previous" clauses="{$clauses}">
        <xsl:copy-of select="preceding-sibling::*[not(self::SgPragmaDeclaration or self::PreprocessingInfo)][1]"/>
      </XevApply>
    </xsl:with-param></xsl:call-template>
  </xsl:template>
</xsl:stylesheet>
