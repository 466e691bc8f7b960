package binding

import "github.com/bromovm/bromo/internal/format/flat"

type keeper struct {
	save    func() ([]byte, error)
	restore func(*Env, []byte) error
}

// Keep has snapshots carry a table that some natives hold in Go. The world is stopped during save.
func Keep[K comparable, V any](r *Registry, save func() map[K]V, restore func(*Env, map[K]V)) {
	r.kept = append(r.kept, keeper{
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

// Save encodes the tables that were given to Keep.
func (r *Registry) Save() (tables [][]byte, err error) {
	tables = make([][]byte, len(r.kept))
	for i := 0; err == nil && i < len(tables); i++ {
		tables[i], err = r.kept[i].save()
	}
	return tables, err
}

// Restore is the reverse of Save.
func (r *Registry) Restore(e *Env, tables [][]byte) (err error) {
	for i := 0; err == nil && i < len(tables); i++ {
		if len(tables[i]) > 0 {
			err = r.kept[i].restore(e, tables[i])
		}
	}
	return err
}
