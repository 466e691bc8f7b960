<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text"/>
  <xsl:template match="/letter">Dear <xsl:value-of select="to"/>: <xsl:value-of select="text"/></xsl:template>
</xsl:stylesheet>
