<?xml version="1.0" encoding="UTF-8"?>
<!-- The three hooks, and the modes that move from one to the next. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:exsl="http://exslt.org/common" xmlns:xev="urn:xevolver" exclude-result-prefixes="exsl xev">

  <!-- The engine sets this. A stylesheet without the first hook starts in the unnamed mode, as in 2014. -->
  <xsl:param name="xevHasInitHook" select="true()"/>

  <xsl:template match="/">
    <xsl:choose>
      <xsl:when test="$xevHasInitHook"><xsl:apply-templates mode="xevInitHook"/></xsl:when>
      <xsl:otherwise><xsl:apply-templates/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="xevInitHook">
    <xsl:copy><xsl:copy-of select="@*"/><xsl:apply-templates mode="xevInitHook"/></xsl:copy>
  </xsl:template>

  <xsl:template match="*" mode="xevMoveHook">
    <xsl:copy><xsl:copy-of select="@*"/><xsl:apply-templates mode="xevMoveHook"/></xsl:copy>
  </xsl:template>

  <xsl:template match="*" mode="xevTransformationHook">
    <xsl:copy><xsl:copy-of select="@*"/><xsl:apply-templates mode="xevTransformationHook"/></xsl:copy>
  </xsl:template>

  <xsl:template match="*" mode="xevFindDirective" name="xevFindDirective">
    <xsl:param name="directiveName"/>
    <xsl:param name="isTarget" select="preceding-sibling::*[1]/SgPragma/@pragma = string($directiveName)"/>
    <xsl:choose>
      <xsl:when test="$isTarget"><xsl:apply-templates select="." mode="xevMoveHook"/></xsl:when>
      <xsl:otherwise>
        <xsl:copy>
          <xsl:copy-of select="@*"/>
          <xsl:apply-templates mode="xevFindDirective">
            <xsl:with-param name="directiveName" select="$directiveName"/>
          </xsl:apply-templates>
        </xsl:copy>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="xevFindNthDirective">
    <xsl:param name="directiveName"/>
    <xsl:param name="N"/>
    <xsl:call-template name="xevFindDirective">
      <xsl:with-param name="directiveName" select="$directiveName"/>
      <xsl:with-param name="isTarget" select="(self::SgFortranDo or self::SgForStatement)
          and preceding-sibling::*[number($N)]/SgPragma/@pragma = string($directiveName)"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="*" mode="xevGoToHere">
    <xsl:apply-templates select="." mode="xevTransformationHook"/>
  </xsl:template>

  <xsl:template match="*" mode="xevGoToLoop">
    <xsl:param name="loopName"/>
    <xsl:choose>
      <!-- Its requests may move that loop, or be about to make it. So the hook's requests name it. -->
      <xsl:when test="XevApply and not(xev:loops(descendant::*[not(ancestor::XevApply)], $loopName))">
        <xsl:variable name="marked">
          <xsl:copy>
            <xsl:copy-of select="@*"/>
            <xsl:attribute name="xev_within"><xsl:value-of select="$loopName"/></xsl:attribute>
            <xsl:copy-of select="node()"/>
          </xsl:copy>
        </xsl:variable>
        <xsl:variable name="result">
          <xsl:apply-templates select="exsl:node-set($marked)/*" mode="xevTransformationHook"/>
        </xsl:variable>
        <xsl:for-each select="exsl:node-set($result)/node()">
          <xsl:copy><xsl:copy-of select="@*[name() != 'xev_within']|node()"/></xsl:copy>
        </xsl:for-each>
      </xsl:when>
      <xsl:when test="xev:loops(., $loopName)">
        <xsl:apply-templates select="." mode="xevTransformationHook"/>
      </xsl:when>
      <xsl:when test="self::XevApply"><xsl:copy-of select="."/></xsl:when>
      <xsl:otherwise>
        <xsl:copy>
          <xsl:copy-of select="@*"/>
          <xsl:apply-templates mode="xevGoToLoop">
            <xsl:with-param name="loopName" select="$loopName"/>
          </xsl:apply-templates>
        </xsl:copy>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="xevGoToVar">
    <xsl:param name="varName"/>
    <xsl:choose>
      <xsl:when test="self::SgVarRefExp and xev:key(@name) = xev:key($varName)">
        <xsl:apply-templates select="." mode="xevTransformationHook"/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:copy>
          <xsl:copy-of select="@*"/>
          <xsl:apply-templates mode="xevGoToVar">
            <xsl:with-param name="varName" select="$varName"/>
          </xsl:apply-templates>
        </xsl:copy>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- This one extracts: it writes nothing but the hook's result. -->
  <xsl:template match="*" mode="xevSkipToNthLoop">
    <xsl:param name="loopName"/>
    <xsl:param name="N"/>
    <xsl:variable name="loops" select="xev:loops(*, $loopName)"/>
    <xsl:apply-templates select="$loops[number($N)]" mode="xevTransformationHook"/>
    <xsl:apply-templates select="*[not($loops or self::XevApply)]" mode="xevSkipToNthLoop">
      <xsl:with-param name="loopName" select="$loopName"/>
      <xsl:with-param name="N" select="$N"/>
    </xsl:apply-templates>
  </xsl:template>
</xsl:stylesheet>
