<!-- Prints a line for each rule that an invoice breaks. It needs XSLT 2 or later, for exact decimals and dates. -->
<xsl:stylesheet version="3.0" expand-text="yes"
    xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xsl:output method="text" encoding="UTF-8"/>

  <xsl:template match="/*" priority="0">The document is not an invoice.&#10;</xsl:template>

  <xsl:template match="/invoice">
    <xsl:if test="not(matches(string(@number), '^INV-\d+$'))">The number must look like INV-1.&#10;</xsl:if>
    <xsl:if test="xs:date(@due) lt xs:date(@issued)">It is due before it was issued.&#10;</xsl:if>
    <xsl:variable name="sum" select="sum(line ! (xs:decimal(@quantity) * xs:decimal(@price)))"/>
    <xsl:if test="not(xs:decimal(@total) eq $sum)">The total is {@total}, but the lines add up to {$sum}.&#10;</xsl:if>
  </xsl:template>
</xsl:stylesheet>
