package spec

import "encoding/json"

type object = map[string]any

// Schema returns a JSON Schema for spec files, for completion in editors. It
// describes one file; only [Load] can tell whether the merged whole is complete.
func Schema() []byte {
	schema := document.schema(false)
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "cpyshim spec"
	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		panic(err) // The schema holds only maps, lists, strings and numbers.
	}
	return append(data, '\n')
}

// schema describes a shape; a removable one also admits null.
func (s *shape) schema(removable bool) object {
	o := object{}
	if s.doc != "" {
		o["description"] = s.doc
	}
	var types, choices []any
	switch {
	case s.keys != nil:
		properties := object{}
		for _, key := range s.keys {
			properties[key.name] = key.schema(true)
		}
		types, o["properties"], o["additionalProperties"] = []any{"object"}, properties, false
	case s.keyed != nil:
		o["propertyNames"] = object{"pattern": s.keyed.pattern.String()}
		types, o["additionalProperties"] = []any{"object"}, s.values.schema(true)
	case s.items != nil:
		types, o["items"] = []any{"array"}, s.items.schema(false)
	case s.choices != nil:
		for _, choice := range s.choices {
			// An editor sees an unquoted 1 or true as a number or a boolean.
			var unquoted any
			if json.Unmarshal([]byte(choice), &unquoted) == nil {
				choices = append(choices, unquoted)
			}
			choices = append(choices, choice)
		}
	default:
		types = []any{"string", "number", "boolean"}
		if s.pattern != nil {
			o["pattern"] = s.pattern.String()
		}
	}
	if removable {
		types, choices = append(types, "null"), append(choices, nil)
	}
	if s.choices != nil {
		o["enum"] = choices
	} else {
		o["type"] = types
	}
	return o
}
