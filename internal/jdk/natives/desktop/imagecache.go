package desktop

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
)

// observeImageCache lets ImageIO work in an empty or read-only root. It buffers every stream in a temporary file, and
// gives up where it cannot make one. There it is told to buffer in memory, as after ImageIO.setUseCache(false).
func observeImageCache(r *binding.Registry) {
	const parameters = "(Ljava/lang/Object;ZLjava/io/File;)"
	r.Class("com/sun/imageio/spi/InputStreamImageInputStreamSpi").
		Observe("createInputStreamInstance", parameters+"Ljavax/imageio/stream/ImageInputStream;", chooseImageCache)
	r.Class("com/sun/imageio/spi/OutputStreamImageOutputStreamSpi").
		Observe("createOutputStreamInstance", parameters+"Ljavax/imageio/stream/ImageOutputStream;", chooseImageCache)
}

func chooseImageCache(e *env, call frame.Frame) error {
	const useCache, cacheFolder = 2, 3
	if *frame.At[int32](call.Local(useCache)) == 0 || !call.Handle(call.Local(cacheFolder)).IsNull() {
		return nil
	}
	name, err := e.CallStatic("jdk/internal/util/StaticProperty", "javaIoTmpDir", "()Ljava/lang/String;")
	c := caller{env: e, err: err}
	folder := c.construct("java/io/File", "(Ljava/lang/String;)V", name)
	if !c.call(folder, "canWrite", "()Z").Bool() {
		*frame.At[int32](call.Local(useCache)) = 0
	}
	return c.err
}
