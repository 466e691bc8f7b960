package desktop

import (
	"maps"
	"path"
	"strings"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/fontconfig"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const builtInFonts = host.MountPoint + "/fonts"

// WithFonts adds the fonts for a machine that has none to the files that a VM sees.
func WithFonts(files host.Files) host.Files {
	font := func(data []byte) *host.File { return &host.File{Data: data, Lasting: true} }
	all := host.Files{
		builtInFonts + "/Go-Regular.ttf":     font(goregular.TTF),
		builtInFonts + "/Go-Bold.ttf":        font(gobold.TTF),
		builtInFonts + "/Go-Italic.ttf":      font(goitalic.TTF),
		builtInFonts + "/Go-Bold-Italic.ttf": font(gobolditalic.TTF),
		builtInFonts + "/Go-Mono.ttf":        font(gomono.TTF),
		builtInFonts + "/Go-Mono-Bold.ttf":   font(gomonobold.TTF),
	}
	maps.Copy(all, files)
	return all
}

const fontManager = "sun/font/FontConfigManager"

func registerFontFiles(r *binding.Registry) {
	r.Class("sun/awt/FcFontManager").Bind("getFontPathNative", "(ZZ)Ljava/lang/String;",
		binding.Func3(func(e *env, _ handle, _, _ bool) (object.Object, error) {
			config, err := findFonts(e)
			if err != nil {
				return object.Object{}, err
			}
			return e.NewString(strings.Join(config.Folders(), ":"))
		}))
	c := r.Class(fontManager)
	c.Bind("getFontConfigVersion", "()I", binding.Func0(func(e *env) (int32, error) {
		config, err := findFonts(e)
		return versionOf(config), err
	}))
	c.Bind("getFontConfig", "(Ljava/lang/String;L"+fontManager+"$FontConfigInfo;[L"+fontManager+"$FcCompFont;Z)V", binding.Proc4(chooseFonts))
	c.Bind("getFontConfigAASettings", "(Ljava/lang/String;Ljava/lang/String;)I", binding.Func2(func(*env, handle, handle) (int32, error) {
		const antialiased = 2 // the library's own default
		return antialiased, nil
	}))
}

// versionOf stands for the version of the library. The JDK keeps the chosen fonts in a file in the user's home, and chooses
// again when the version changes. So Bromo and HotSpot never use each other's choice, and a new font is noticed.
func versionOf(config *fontconfig.Config) int32 { return int32(config.Sum()>>2) | 1<<30 }

// fontSystem is the VM's view of the machine's files.
type fontSystem struct{ caller }

func (s *fontSystem) Getenv(name string) string { return s.Host.Getenv(name) }

func (s *fontSystem) ReadFile(name string) (data []byte, err error) {
	if s.err == nil {
		s.err = s.Aborted()
	}
	if s.err != nil {
		return nil, s.err
	}
	s.Blocking(func() { data, err = s.Host.Files.ReadFile(name) })
	return data, err
}

func (s *fontSystem) List(folder string) (names []string) {
	height := s.Handles()
	file := s.construct("java/io/File", "(Ljava/lang/String;)V", s.text(folder).Value())
	array := s.object(file, "list", "[Ljava/lang/String;")
	for i := 0; !array.IsNull() && i < int(array.Get().Length()); i++ {
		names = append(names, array.Get().Element(i).Text())
	}
	if s.err == nil {
		s.ReleaseHandles(height)
	}
	return names
}

func (s *fontSystem) load() *fontconfig.Config {
	return fontconfig.Load(s, path.Join(s.Settings.JavaHome, "lib/fonts"), builtInFonts)
}

func findFonts(e *env) (*fontconfig.Config, error) {
	s := &fontSystem{caller{env: e}}
	config := s.load()
	return config, s.err
}

// chooseFonts fills in each of Java's logical fonts, which are named like "sans:bold:roman".
func chooseFonts(e *env, locale, info, logical handle, _ bool) error {
	s := &fontSystem{caller{env: e}}
	config := s.load()
	faces := config.Faces()
	object.SetField(info.Get(), known.FontConfigInfoFcVersion, versionOf(config))
	language, _, _ := strings.Cut(locale.Text(), "-")
	for i := 0; i < int(logical.Get().Length()) && len(faces) > 0 && s.err == nil; i++ {
		name := logical.Get().Element(i).Field(known.FcCompFontFcName).Text()
		family, _, _ := strings.Cut(strings.Replace(name, "sans:", "sans-serif:", 1), ":")
		request := fontconfig.Request{Family: family, IsBold: strings.Contains(name, ":bold"), IsItalic: strings.Contains(name, ":italic"), Language: language}
		var chosen []fontconfig.Face
		e.Blocking(func() { chosen = config.Sort(faces, request) })
		all, err := binding.NewArrayOf(e, fontManager+"$FontConfigFont", chosen, s.describe)
		if err != nil {
			return err
		}
		logical.Get().Element(i).SetField(known.FcCompFontAllFonts, all)
		logical.Get().Element(i).SetField(known.FcCompFontFirstFont, all.Element(0))
	}
	return s.err
}

func (s *fontSystem) describe(face fontconfig.Face) (object.Object, error) {
	described := s.construct(fontManager+"$FontConfigFont", "()V")
	set := func(f known.Field, value string) {
		if text := s.text(value); s.err == nil {
			described.Get().SetField(f, text.Get())
		}
	}
	set(known.FontConfigFontFamilyName, face.Family)
	set(known.FontConfigFontStyleStr, face.Style)
	set(known.FontConfigFontFullName, face.FullName)
	set(known.FontConfigFontFontFile, face.File)
	return got(described, s.err)
}
