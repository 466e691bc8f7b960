//go:build linux

package platform

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// registerAWT lets the classes of AWT that only hold data initialize, and makes the first step of drawing say why it
// cannot go on. The error is the one that libraries expect of a JDK without its graphics libraries.
func registerAWT(r *binding.Registry) {
	for _, class := range [...]string{
		"java/awt/AWTEvent", "java/awt/Checkbox", "java/awt/CheckboxMenuItem", "java/awt/Choice", "java/awt/Component",
		"java/awt/Container", "java/awt/Cursor", "java/awt/Dialog", "java/awt/Dimension", "java/awt/Event",
		"java/awt/Font", "java/awt/FontMetrics", "java/awt/Frame", "java/awt/Insets", "java/awt/Label", "java/awt/Menu",
		"java/awt/MenuBar", "java/awt/MenuItem", "java/awt/ScrollPane", "java/awt/ScrollPaneAdjustable",
		"java/awt/Scrollbar", "java/awt/TextArea", "java/awt/Toolkit", "java/awt/TrayIcon", "java/awt/Window",
		"java/awt/event/InputEvent", "java/awt/event/KeyEvent", "java/awt/event/MouseEvent",
		"java/awt/image/BufferedImage", "java/awt/image/ColorModel", "java/awt/image/IndexColorModel",
		"java/awt/image/Kernel", "java/awt/image/Raster", "java/awt/image/SampleModel",
		"java/awt/image/SinglePixelPackedSampleModel",
		"sun/awt/image/ByteComponentRaster", "sun/awt/image/BytePackedRaster", "sun/awt/image/IntegerComponentRaster",
		"sun/awt/image/ShortComponentRaster",
		"sun/java2d/Disposer", "sun/java2d/pipe/Region",
	} {
		r.Class(class).Setup("initIDs")
	}
	registerICC(r)
	r.Class("sun/java2d/SurfaceData").Bind("initIDs", "()V", refuse("drawing with Java 2D"))
	r.Class("sun/font/SunFontManager").Bind("initIDs", "()V", refuse("measuring or drawing text with AWT fonts"))
}

func refuse(what string) binding.Function {
	return binding.Proc0(func(*binding.Env) error { return unsupported(what) })
}

func unsupported(what string) error {
	return throw.New(throw.UnsatisfiedLink, "Bromo does not support %s, which needs the JDK's native rendering libraries", what)
}
