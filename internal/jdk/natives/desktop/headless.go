package desktop

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// registerHeadless binds what a toolkit with no display and no print server asks.
func registerHeadless(r *binding.Registry) {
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
		"sun/awt/FontDescriptor", "sun/awt/PlatformFont",
		"sun/awt/image/ByteComponentRaster", "sun/awt/image/BytePackedRaster", "sun/awt/image/IntegerComponentRaster",
		"sun/awt/image/ShortComponentRaster",
		"sun/java2d/Disposer", "sun/java2d/SurfaceData", "sun/java2d/pipe/Region",
	} {
		r.Class(class).Setup("initIDs")
	}
	for _, class := range []string{"Button", "Color", "FileDialog", "KeyboardFocusManager", "MenuComponent", "Rectangle", "TextField"} {
		r.Class("java/awt/" + class).Of(known.JDK21).Setup("initIDs")
	}
	r.Class("sun/awt/SunToolkit").Setup("closeSplashScreen")
	if known.HasX11 {
		r.Class("sun/awt/X11GraphicsEnvironment").Bind("initDisplay", "(Z)V", binding.Proc1(func(*env, bool) error { return noDisplay() }))
	}
	registerOwn(r)
}

func noDisplay() error {
	return throw.New("java/awt/HeadlessException", "Bromo opens no windows: run with -Djava.awt.headless=true")
}
