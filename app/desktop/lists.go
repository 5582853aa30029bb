package desktop

import "reflect"

// withLists copies value with every nil slice and map made empty, because JSON would turn those into a null that the
// generated TypeScript types do not admit. It copies since services may share what they return.
func withLists[T any](value T) T {
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				fill(field)
			}
		}
	case reflect.Pointer:
		if !value.IsNil() {
			copied := reflect.New(value.Type().Elem())
			copied.Elem().Set(value.Elem())
			fill(copied.Elem())
			value.Set(copied)
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return // Empty raw JSON would not encode.
		}
		copied := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		reflect.Copy(copied, value)
		for i := range copied.Len() {
			fill(copied.Index(i))
		}
		value.Set(copied)
	case reflect.Map:
		if value.IsNil() {
			value.Set(reflect.MakeMap(value.Type()))
		}
	default:
	}
}
