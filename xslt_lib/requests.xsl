<?xml version="1.0" encoding="UTF-8"?>
<!--
  How a mode asks for a rule. It copies its target and adds an XevApply as the last child; the engine runs
  these on the whole tree when the stylesheet has ended. Until then the target is still the same element with
  the same child positions, so later modes and the user's own templates match it as before.

  Its attributes are the fields of Request in xevolver/engine/xslt/requests.py. In any of them, `?name` stands for
  a parameter that was not given.
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:exsl="http://exslt.org/common" xmlns:func="http://exslt.org/functions" xmlns:xev="urn:xevolver"
    extension-element-prefixes="func" exclude-result-prefixes="exsl xev">

  <!-- Letter case matters in C only. -->
  <xsl:variable name="xevCapitals" select="substring('ABCDEFGHIJKLMNOPQRSTUVWXYZ', 1, 26*not(/*/@lang = 2))"/>

  <func:function name="xev:key">
    <xsl:param name="name"/>
    <func:result select="translate(normalize-space($name), $xevCapitals, 'abcdefghijklmnopqrstuvwxyz')"/>
  </func:function>

  <!-- Those of the nodes that are loops over this index. -->
  <func:function name="xev:loops">
    <xsl:param name="nodes"/>
    <xsl:param name="index"/>
    <func:result select="$nodes[self::SgFortranDo or self::SgForStatement]
                               [xev:key((*[1]//@name)[1]) = xev:key($index)]"/>
  </func:function>

  <!-- Those of the nodes that a request may be meant for. -->
  <func:function name="xev:candidates">
    <xsl:param name="nodes"/>
    <xsl:param name="index"/>
    <xsl:choose>
      <xsl:when test="string($index)">
        <func:result select="$nodes[.//XevApply or xev:loops(descendant-or-self::*, $index)]"/>
      </xsl:when>
      <xsl:otherwise>
        <func:result select="$nodes[XevApply or self::SgFortranDo or self::SgForStatement or self::SgWhileStmt]"/>
      </xsl:otherwise>
    </xsl:choose>
  </func:function>

  <xsl:template name="xevRequest">
    <xsl:param name="request"/>
    <xsl:variable name="element" select="exsl:node-set($request)/*"/>
    <xsl:choose>
      <!-- An earlier step's result may hold other statements beside the loop. -->
      <xsl:when test="not(parent::*) and not(xev:candidates(., $element/@at)) and xev:candidates(../*, $element/@at)">
        <xsl:copy-of select="."/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:apply-templates select="." mode="xevAttach">
          <xsl:with-param name="request" select="$element"/>
        </xsl:apply-templates>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="xevAttach">
    <xsl:param name="request"/>
    <xsl:copy>
      <xsl:copy-of select="@*|node()"/>
      <XevApply within="{@xev_within}" after="{count(ancestor::*[XevApply][1]/XevApply)}">
        <xsl:copy-of select="$request/@*|$request/*"/>
      </XevApply>
    </xsl:copy>
  </xsl:template>

  <xsl:template match="SgPragmaDeclaration|PreprocessingInfo|XevApply" mode="xevAttach">
    <xsl:copy-of select="."/>
  </xsl:template>

  <!-- What only holds statements passes the request on to them. -->
  <xsl:template mode="xevAttach" match="SgSourceFile|SgGlobal|SgModuleStatement|SgClassDefinition|SgBasicBlock
      |SgProgramHeaderStatement|SgProcedureHeaderStatement|SgFunctionDeclaration|SgFunctionDefinition">
    <xsl:param name="request"/>
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:for-each select="node()">
        <xsl:choose>
          <xsl:when test="xev:candidates(self::*, $request/@at)">
            <xsl:apply-templates select="." mode="xevAttach">
              <xsl:with-param name="request" select="$request"/>
            </xsl:apply-templates>
          </xsl:when>
          <xsl:otherwise><xsl:copy-of select="."/></xsl:otherwise>
        </xsl:choose>
      </xsl:for-each>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
