package binding

import "github.com/bromovm/bromo/internal/format/flat"

type keeper struct {
	save    func() ([]byte, error)
	restore func(*Env, []byte) error
}

// Keep has snapshots carry a table that some natives hold in Go. The world is stopped during save.
func Keep[K comparable, V any](r *Registry, save func() map[K]V, restore func(*Env, map[K]V)) {
	r.first.kept = append(r.first.kept, keeper{
		save: func() ([]byte, error) {
			if table := save(); len(table) > 0 {
				return flat.Encode(&table)
			}
			return nil, nil
		},
		restore: func(e *Env, encoded []byte) error {
			var table map[K]V
			err := flat.Decode(encoded, &table)
			restore(e, table)
			return err
		},
	})
}

// Kept is a table that was given to Keep, and is not empty.
type Kept struct {
	Area, Index int
	Encoded     []byte
}

// Save encodes the tables.
func (r *Registry) Save() (tables []Kept, _ error) {
	for number, a := range r.areas {
		for i, k := range a.kept {
			encoded, err := k.save()
			if err != nil {
				return nil, err
			}
			if encoded != nil {
				tables = append(tables, Kept{number, i, encoded})
			}
		}
	}
	return tables, nil
}

// Restore is the reverse of Save.
func (r *Registry) Restore(e *Env, tables []Kept) error {
	for _, t := range tables {
		if err := r.area(t.Area).kept[t.Index].restore(e, t.Encoded); err != nil {
			return err
		}
	}
	return nil
}
