// Package icc reads colour profiles of versions 2 and 4 (ICC.1), and converts pixels between them.
//
// A conversion is a list of stages: curves, matrices, tables, and the steps between XYZ and Lab. Every value between two
// stages is a fraction of its range, as the profiles' own tables encode it. Pixels go through in batches, a stage at a time.
package icc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Profile is the bytes of a profile, which have been checked and are never changed.
type Profile []byte

// A profile is a header, a count of tags, and for each tag its signature, offset and size.
const (
	headerSize = 128
	tagsAt     = headerSize + 4
	entrySize  = 12
	mostTags   = 100

	// Header stands for the header where a tag's signature is wanted.
	Header = "head"
)

// ErrInvalid is wrapped by every error of the package.
var ErrInvalid = errors.New("invalid colour profile")

// failure carries an error from inside a tag to the exported function that reads it.
type failure struct{ error }

func fail(format string, args ...any) {
	panic(failure{fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))})
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}

// data is a part of a profile. Reading past its end fails.
type data []byte

func (d data) part(at, n int) data {
	if at < 0 || n < 0 || at > len(d) || n > len(d)-at {
		fail("a tag is too short")
	}
	return d[at : at+n]
}

func (d data) from(at int) data        { return d.part(at, len(d)-at) }
func (d data) u8(at int) int           { return int(d.part(at, 1)[0]) }
func (d data) u16(at int) int          { return int(binary.BigEndian.Uint16(d.part(at, 2))) }
func (d data) i32(at int) int          { return int(int32(binary.BigEndian.Uint32(d.part(at, 4)))) }
func (d data) fixed(at int) float64    { return float64(d.i32(at)) / 65536 }
func (d data) signature(at int) string { return string(d.part(at, 4)) }

// Parse checks a profile's header and directory, and copies it.
func Parse(bytes []byte) (_ Profile, err error) {
	defer catch(&err)
	d := data(bytes)
	if d.signature(36) != "acsp" {
		fail("it has no signature")
	}
	count := d.i32(headerSize)
	if count < 0 || count > mostTags {
		fail("it has %d tags", count)
	}
	end := tagsAt + len(d.part(tagsAt, count*entrySize))
	if size := d.i32(0); size >= end && size < len(d) {
		d = d[:size]
	}
	p := Profile(slices.Clone(d))
	binary.BigEndian.PutUint32(p, uint32(len(p)))
	return p, nil
}

func (p Profile) class() string      { return string(p[12:16]) }
func (p Profile) space() string      { return string(p[16:20]) }
func (p Profile) connection() string { return string(p[20:24]) }
func (p Profile) version() int       { return int(p[8]) }

// tags leaves out those that reach beyond the profile.
func (p Profile) tags(yield func(signature string, content []byte) bool) {
	d := data(p)
	for entry := range slices.Chunk(d.part(tagsAt, d.i32(headerSize)*entrySize), entrySize) {
		at, size := entry.i32(4), entry.i32(8)
		if at > 0 && size > 0 && at <= len(p) && size <= len(p)-at && !yield(entry.signature(0), p[at:at+size]) {
			return
		}
	}
}

// Tag returns a tag's content, or nil.
func (p Profile) Tag(signature string) []byte {
	if signature == Header {
		return p[:headerSize]
	}
	for name, content := range p.tags {
		if name == signature {
			return content
		}
	}
	return nil
}

// WithTag returns a profile in which one tag is new or replaced.
func (p Profile) WithTag(signature string, content []byte) (_ Profile, err error) {
	defer catch(&err)
	if signature == Header {
		changed := slices.Clone(p)
		copy(changed[4:], data(content).part(0, headerSize)[4:])
		copy(changed[36:40], p[36:])
		return changed, nil
	}
	checkTag(signature, content)
	names, contents := []string{signature}, [][]byte{content}
	for name, old := range p.tags {
		if name != signature {
			names, contents = append(names, name), append(contents, old)
		}
	}
	changed := binary.BigEndian.AppendUint32(slices.Clone(p[:headerSize]), uint32(len(names)))
	changed = append(changed, make([]byte, len(names)*entrySize)...)
	places := map[*byte]int{} // tags may share their content
	for i, content := range contents {
		at, isShared := places[&content[0]]
		if !isShared || at+len(content) > len(changed) {
			at, places[&content[0]] = len(changed), len(changed)
			changed = append(append(changed, content...), make([]byte, -len(content)&3)...)
		}
		entry := changed[tagsAt+i*entrySize:]
		copy(entry, names[i])
		binary.BigEndian.PutUint64(entry[4:], uint64(at)<<32|uint64(len(content)))
	}
	binary.BigEndian.PutUint32(changed, 0)
	return Parse(changed)
}

// tagTypes are those of the specification's versions 2 and 4.
const tagTypes = "XYZ ,bfd ,chrm,cicp,clro,clrt,crdi,curv,data,desc,devs,dict,dtim,mAB ,mBA ,meas,mft1,mft2,mluc,mpet,ncl2,ncol," +
	"para,pseq,psid,rcs2,scrn,sf32,sig ,text,uf32,ui08,ui16,ui32,ui64,vcgt,view"

// tagSignatures are the public ones, and those of Microsoft and ArgyllCMS.
const tagSignatures = "A2B0,A2B1,A2B2,B2A0,B2A1,B2A2,B2D0,B2D1,B2D2,B2D3,D2B0,D2B1,D2B2,D2B3,MHC2,arts,bTRC,bXYZ,bfd ,bkpt,calt," +
	"chad,chrm,cicp,ciis,clot,clro,clrt,cprt,crdi,desc,dmdd,dmnd,dscm,dtim,gTRC,gXYZ,gamt,kTRC,lumi,meas,meta,ncl2,pre0,pre1," +
	"pre2,pseq,psid,rTRC,rXYZ,resp,rig0,rig2,scrd,scrn,targ,tech,vcgt,view,vued,wtpt"

func checkTag(signature string, content data) {
	kind := content.part(0, 8).signature(0)
	switch {
	case !slices.Contains(strings.Split(tagSignatures, ","), signature):
		fail("there is no tag %q", signature)
	case signature[1:] == "TRC":
		readCurve(content)
	case signature[1:] == "XYZ" || signature == "wtpt" || signature == "bkpt" || signature == "lumi":
		readXYZ(content)
	case signature[:3] == "A2B" || signature[:3] == "B2A":
		readTable(content)
	case !slices.Contains(strings.Split(tagTypes, ","), kind):
		fail("there is no type %q", kind)
	}
}

func readXYZ(d data) [3]float64 {
	if d.signature(0) != "XYZ " {
		fail("a colour has the type %q", d.signature(0))
	}
	return [3]float64{d.fixed(8), d.fixed(12), d.fixed(16)}
}

// channelsOf tells how many components a colour space has.
func channelsOf(space string) int {
	const digits = "0123456789ABCDEF"
	switch {
	case space == "GRAY":
		return 1
	case space == "CMYK":
		return 4
	case space[1:] == "CLR":
		return max(slices.Index([]byte(digits), space[0]), 0)
	case space[:3] == "MCH":
		return max(slices.Index([]byte(digits), space[3]), 0)
	}
	return 3
}
