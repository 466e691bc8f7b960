package known

// The profile of JDK 25's module java.desktop, by class.
//
//nolint:revive // a field's class and name say what it is
var (
	AlphaCompositeExtraAlpha = field("java/awt/AlphaComposite", "extraAlpha", "F")
	AlphaCompositeRule       = field("java/awt/AlphaComposite", "rule", "I")

	AffineTransformM00 = field("java/awt/geom/AffineTransform", "m00", "D")
	AffineTransformM01 = field("java/awt/geom/AffineTransform", "m01", "D")
	AffineTransformM02 = field("java/awt/geom/AffineTransform", "m02", "D")
	AffineTransformM10 = field("java/awt/geom/AffineTransform", "m10", "D")
	AffineTransformM11 = field("java/awt/geom/AffineTransform", "m11", "D")
	AffineTransformM12 = field("java/awt/geom/AffineTransform", "m12", "D")

	Path2DNumTypes    = field("java/awt/geom/Path2D", "numTypes", "I")
	Path2DPointTypes  = field("java/awt/geom/Path2D", "pointTypes", "[B")
	Path2DWindingRule = field("java/awt/geom/Path2D", "windingRule", "I")

	Path2DFloatFloatCoords = field("java/awt/geom/Path2D$Float", "floatCoords", "[F")

	Point2DFloatX = field("java/awt/geom/Point2D$Float", "x", "F")
	Point2DFloatY = field("java/awt/geom/Point2D$Float", "y", "F")

	BufferedImageRaster = field("java/awt/image/BufferedImage", "raster", "Ljava/awt/image/WritableRaster;")

	IndexColorModelAllgrayopaque = field("java/awt/image/IndexColorModel", "allgrayopaque", "Z")
	IndexColorModelMapSize       = field("java/awt/image/IndexColorModel", "map_size", "I")
	IndexColorModelRgb           = field("java/awt/image/IndexColorModel", "rgb", "[I")

	KernelData = field("java/awt/image/Kernel", "data", "[F")

	RasterHeight = field("java/awt/image/Raster", "height", "I")
	RasterWidth  = field("java/awt/image/Raster", "width", "I")

	JPEGHuffmanTableLengths = field("javax/imageio/plugins/jpeg/JPEGHuffmanTable", "lengths", "[S")
	JPEGHuffmanTableValues  = field("javax/imageio/plugins/jpeg/JPEGHuffmanTable", "values", "[S")

	JPEGQTableQTable = field("javax/imageio/plugins/jpeg/JPEGQTable", "qTable", "[I")

	BufImgSurfaceDataBufImg = field("sun/awt/image/BufImgSurfaceData", "bufImg", "Ljava/awt/image/BufferedImage;")

	ByteComponentRasterData           = field("sun/awt/image/ByteComponentRaster", "data", "[B")
	ByteComponentRasterPixelStride    = field("sun/awt/image/ByteComponentRaster", "pixelStride", "I")
	ByteComponentRasterScanlineStride = field("sun/awt/image/ByteComponentRaster", "scanlineStride", "I")

	BytePackedRasterData           = field("sun/awt/image/BytePackedRaster", "data", "[B")
	BytePackedRasterScanlineStride = field("sun/awt/image/BytePackedRaster", "scanlineStride", "I")

	ImageRepresentationNumSrcLUT        = field("sun/awt/image/ImageRepresentation", "numSrcLUT", "I")
	ImageRepresentationSrcLUTtransIndex = field("sun/awt/image/ImageRepresentation", "srcLUTtransIndex", "I")

	IntegerComponentRasterData           = field("sun/awt/image/IntegerComponentRaster", "data", "[I")
	IntegerComponentRasterDataOffsets    = field("sun/awt/image/IntegerComponentRaster", "dataOffsets", "[I")
	IntegerComponentRasterScanlineStride = field("sun/awt/image/IntegerComponentRaster", "scanlineStride", "I")

	ShortComponentRasterData           = field("sun/awt/image/ShortComponentRaster", "data", "[S")
	ShortComponentRasterScanlineStride = field("sun/awt/image/ShortComponentRaster", "scanlineStride", "I")

	FcCompFontAllFonts  = field("sun/font/FontConfigManager$FcCompFont", "allFonts", "[Lsun/font/FontConfigManager$FontConfigFont;")
	FcCompFontFcName    = field("sun/font/FontConfigManager$FcCompFont", "fcName", "Ljava/lang/String;")
	FcCompFontFirstFont = field("sun/font/FontConfigManager$FcCompFont", "firstFont", "Lsun/font/FontConfigManager$FontConfigFont;")

	FontConfigFontFamilyName = field("sun/font/FontConfigManager$FontConfigFont", "familyName", "Ljava/lang/String;")
	FontConfigFontFontFile   = field("sun/font/FontConfigManager$FontConfigFont", "fontFile", "Ljava/lang/String;")
	FontConfigFontFullName   = field("sun/font/FontConfigManager$FontConfigFont", "fullName", "Ljava/lang/String;")
	FontConfigFontStyleStr   = field("sun/font/FontConfigManager$FontConfigFont", "styleStr", "Ljava/lang/String;")

	FontConfigInfoFcVersion = field("sun/font/FontConfigManager$FontConfigInfo", "fcVersion", "I")

	GVDataCount     = field("sun/font/GlyphLayout$GVData", "_count", "I")
	GVDataGlyphs    = field("sun/font/GlyphLayout$GVData", "_glyphs", "[I")
	GVDataIndices   = field("sun/font/GlyphLayout$GVData", "_indices", "[I")
	GVDataPositions = field("sun/font/GlyphLayout$GVData", "_positions", "[F")

	GlyphListImages       = field("sun/font/GlyphList", "images", "[J")
	GlyphListLcdRGBOrder  = field("sun/font/GlyphList", "lcdRGBOrder", "Z")
	GlyphListLcdSubPixPos = field("sun/font/GlyphList", "lcdSubPixPos", "Z")
	GlyphListPositions    = field("sun/font/GlyphList", "positions", "[F")
	GlyphListUsePositions = field("sun/font/GlyphList", "usePositions", "Z")
	GlyphListGposx        = field("sun/font/GlyphList", "gposx", "F")
	GlyphListGposy        = field("sun/font/GlyphList", "gposy", "F")

	SunLayoutEngineUseFFM = field("sun/font/SunLayoutEngine", "useFFM", "Z")

	SunGraphics2DClipRegion      = field("sun/java2d/SunGraphics2D", "clipRegion", "Lsun/java2d/pipe/Region;")
	SunGraphics2DComposite       = field("sun/java2d/SunGraphics2D", "composite", "Ljava/awt/Composite;")
	SunGraphics2DEargb           = field("sun/java2d/SunGraphics2D", "eargb", "I")
	SunGraphics2DLcdTextContrast = field("sun/java2d/SunGraphics2D", "lcdTextContrast", "I")
	SunGraphics2DPixel           = field("sun/java2d/SunGraphics2D", "pixel", "I")
	SunGraphics2DStrokeHint      = field("sun/java2d/SunGraphics2D", "strokeHint", "I")

	SurfaceDataColorModel = field("sun/java2d/SurfaceData", "colorModel", "Ljava/awt/image/ColorModel;")
	SurfaceDataPData      = field("sun/java2d/SurfaceData", "pData", "J")

	GraphicsPrimitivePNativePrim = field("sun/java2d/loops/GraphicsPrimitive", "pNativePrim", "J")

	XORCompositeAlphaMask = field("sun/java2d/loops/XORComposite", "alphaMask", "I")
	XORCompositeXorPixel  = field("sun/java2d/loops/XORComposite", "xorPixel", "I")

	RegionBands    = field("sun/java2d/pipe/Region", "bands", "[I")
	RegionEndIndex = field("sun/java2d/pipe/Region", "endIndex", "I")
	RegionHix      = field("sun/java2d/pipe/Region", "hix", "I")
	RegionHiy      = field("sun/java2d/pipe/Region", "hiy", "I")
	RegionLox      = field("sun/java2d/pipe/Region", "lox", "I")
	RegionLoy      = field("sun/java2d/pipe/Region", "loy", "I")

	RegionIteratorCurIndex  = field("sun/java2d/pipe/RegionIterator", "curIndex", "I")
	RegionIteratorNumXbands = field("sun/java2d/pipe/RegionIterator", "numXbands", "I")
	RegionIteratorRegion    = field("sun/java2d/pipe/RegionIterator", "region", "Lsun/java2d/pipe/Region;")

	ShapeSpanIteratorPData = field("sun/java2d/pipe/ShapeSpanIterator", "pData", "J")
)
