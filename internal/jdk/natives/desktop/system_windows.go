package desktop

// What the class library of Windows asks even when it has no display.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerOwn(r *binding.Registry) {
	const aString, aMap = "Ljava/lang/String;", "Ljava/util/HashMap;"
	ignoreSetting := binding.Proc1(func(*env, bool) error { return nil })
	r.Class("sun/awt/PlatformGraphicsInfo").Bind("hasDisplays0", "()Z", constant(false))
	r.Class("sun/java2d/windows/WindowsFlags").Bind("initNativeFlags", "()Z", constant(true))
	c := r.Class("sun/awt/Win32GraphicsEnvironment")
	c.Setup("initDisplay")
	c.Bind("getNumScreens", "()I", binding.Func1(func(*env, handle) (int32, error) { return 0, noDisplay() }))

	// The toolkit's thread ends at once, since it has no events to wait for.
	c = r.Class("sun/awt/windows/WToolkit")
	c.Setup("initIDs", "postDispose")
	c.Bind("startToolkitThread", "(Ljava/lang/Runnable;Ljava/lang/ThreadGroup;)Z", binding.Func2(func(*env, handle, handle) (bool, error) { return false, nil }))
	c.Bind("init", "()Z", binding.Func1(func(e *env, _ handle) (bool, error) {
		_, err := e.CallStatic("sun/awt/AWTAutoShutdown", "notifyToolkitThreadFree", "()V") // or AWT's threads would keep the VM alive
		return false, err
	}))
	c.Bind("setDynamicLayoutNative", "(Z)V", binding.Proc2(func(*env, handle, bool) error { return nil }))
	c.Bind("setExtraMouseButtonsEnabledNative", "(Z)V", ignoreSetting)

	c = r.Class("sun/awt/windows/WDesktopProperties")
	c.Setup("initIDs")
	c.Bind("init", "()V", binding.Proc1(func(*env, handle) error { return nil }))
	c.Bind("getWindowsParameters", "()V", binding.Proc1(func(*env, handle) error { return nil }))

	// Told nothing of the registry's list of fonts, the JDK reads the folders. Given no glyph, it uses its own scaler.
	c = r.Class("sun/awt/Win32FontManager")
	c.Bind("getEUDCFontFile", "()"+aString, constant(object.Object{}))
	c.Bind("populateFontFileNameMap0", "("+aMap+aMap+aMap+"Ljava/util/Locale;)V", binding.Proc4(func(*env, handle, handle, handle, handle) error { return nil }))
	c.Bind("getFontPath", "(Z)"+aString, binding.Func2(func(e *env, _ handle, _ bool) (object.Object, error) {
		folders := []string{cmp.Or(e.Host.Getenv("SystemRoot"), `C:\Windows`) + `\Fonts`}
		if user := e.Host.Getenv("LocalAppData"); user != "" {
			folders = append(folders, user+`\Microsoft\Windows\Fonts`)
		}
		return e.NewString(strings.Join(append(folders, filepath.FromSlash(builtInFonts)), ";"))
	}))
	c = r.Class("sun/font/FileFontStrike")
	c.Bind("_getGlyphImageFromWindows", "("+aString+"IIIZI)J", binding.Func7(func(*env, handle, handle, int32, int32, int32, bool, int32) (int64, error) { return 0, nil }))
}
