//! The keys that a particle file takes in `[[models]]`.

use serde_json::json;

use crate::error::Invalid;
use crate::scene::file::data::Data;
use crate::scene::file::field::{Field, Schema, choose};
use crate::scene::file::node::Node;
use crate::scene::file::record::{Keys, Record};
use crate::scene::{
    ColorMap, ElementRadii, Filter, Isosurface, Legend, LegendPlace, Outline, ParticleOptions, ParticleStyle,
    RepresentationOptions, ScaleBar, Slice, Switch, TypeOptions,
};

pub(super) fn keys(options: &mut ParticleOptions, keys: &mut Keys<'_>) {
    keys.key("frame", &mut options.frame);
    keys.key("select", &mut options.select);
    keys.key("style", &mut options.style);
    keys.key("radius", &mut options.radius);
    keys.key("radius_by", &mut options.radius_by);
    keys.key("radius_range", &mut options.radius_range);
    keys.key("radius_scale", &mut options.radius_scale);
    keys.key("element_radii", &mut options.element_radii);
    keys.key("bond_radius", &mut options.bond_radius);
    keys.key("vectors", &mut options.vectors);
    keys.key("vector_scale", &mut options.vector_scale);
    keys.key("probe_radius", &mut options.probe_radius);
    keys.key("cutoff", &mut options.cutoff);
    keys.key("cutoffs", &mut options.cutoffs);
    keys.key("bond_orders", &mut options.bond_orders);
    keys.key("hydrogen_bonds", &mut options.hydrogen_bonds);
    keys.key("labels", &mut options.labels);
    keys.key("label_size", &mut options.label_size);
    keys.key("color", &mut options.color);
    keys.key("color_by", &mut options.color_by);
    keys.key("color_map", &mut options.color_map);
    keys.key("color_range", &mut options.color_range);
    words(keys, "color_labels", &mut options.color_labels);
    keys.key("legend", &mut options.legend);
    keys.key("filters", &mut options.filters);
    keys.key("slices", &mut options.slices);
    keys.key("cell", &mut options.cell);
    keys.key("periodic", &mut options.periodic);
    keys.key("whole", &mut options.whole);
    keys.key("align", &mut options.align);
    keys.key("wrap", &mut options.wrap);
    keys.key("replicate", &mut options.replicate);
    keys.key("boundary", &mut options.boundary);
    let mut assembly = options.assembly.take().map(Word);
    keys.key("assembly", &mut assembly);
    options.assembly = assembly.map(|word| word.0);
    keys.key("outline", &mut options.outline);
    keys.key("scale_bar", &mut options.scale_bar);
    keys.key("axes", &mut options.axes);
    keys.key("label", &mut options.label);
    keys.key("types", &mut options.types);
    keys.key("show", &mut options.show);
    keys.key("isosurfaces", &mut options.isosurfaces);
}

impl Record for RepresentationOptions {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.key("select", &mut self.select);
        keys.key("style", &mut self.style);
        keys.key("radius", &mut self.radius);
        keys.key("radius_by", &mut self.radius_by);
        keys.key("radius_range", &mut self.radius_range);
        keys.key("radius_scale", &mut self.radius_scale);
        keys.key("element_radii", &mut self.element_radii);
        keys.key("bond_radius", &mut self.bond_radius);
        keys.key("bond_orders", &mut self.bond_orders);
        keys.key("hydrogen_bonds", &mut self.hydrogen_bonds);
        keys.key("labels", &mut self.labels);
        keys.key("label_size", &mut self.label_size);
        keys.key("vectors", &mut self.vectors);
        keys.key("vector_scale", &mut self.vector_scale);
        keys.key("probe_radius", &mut self.probe_radius);
        keys.key("color", &mut self.color);
        keys.key("color_by", &mut self.color_by);
        keys.key("color_map", &mut self.color_map);
        keys.key("color_range", &mut self.color_range);
        let mut labels = self.color_labels.take().unwrap_or_default();
        words(keys, "color_labels", &mut labels);
        self.color_labels = Some(labels).filter(|labels| !labels.is_empty());
        keys.key("legend", &mut self.legend);
        keys.key("opacity", &mut self.opacity);
        keys.key("material", &mut self.material);
    }
}

/// For an enum with `ALL` and `name`.
macro_rules! by_name {
    ($type:ty) => {
        impl Field for $type {
            fn read(node: Node<'_>) -> Result<Self, Invalid> {
                choose(node, &Self::ALL.map(|it| (it.name(), it)))
            }

            fn write(&self) -> Option<Data> {
                Some(Data::text(self.name()))
            }

            fn schema() -> Schema {
                json!({ "enum": Self::ALL.map(Self::name) })
            }
        }
    };
}
by_name!(ParticleStyle);
by_name!(ElementRadii);
by_name!(ColorMap);
by_name!(LegendPlace);

impl<T: Record> Field for Switch<T> {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        match bool::read(node) {
            Ok(is_on) => Ok(if is_on { Self::On(T::blank()) } else { Self::Off }),
            Err(_) if node.table().is_some() => T::read(node).map(Self::On),
            Err(_) => Err(node.mismatch("true, false or a table")),
        }
    }

    fn write(&self) -> Option<Data> {
        let Self::On(settings) = self else { return false.write() };
        settings.write().filter(|table| table.needed().next().is_some()).or_else(|| true.write())
    }

    fn schema() -> Schema {
        json!({ "anyOf": [bool::schema(), T::schema()] })
    }
}

/// A selection, of which `true` means all atoms.
impl Field for Switch<String> {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let switched = bool::read(node).map(|is_on| if is_on { Self::On("all".to_owned()) } else { Self::Off });
        switched.or_else(|_| String::read(node).map(Self::On)).map_err(|_| node.mismatch("true, false or a selection"))
    }

    fn write(&self) -> Option<Data> {
        if let Self::On(selection) = self { selection.write() } else { false.write() }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [bool::schema(), String::schema()] })
    }
}

/// A label or a filter's value, which may be typed as text or as a number.
struct Word(String);

impl Field for Word {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let word = String::read(node).or_else(|_| f64::read(node).map(|number| number.to_string()));
        word.map(Self).map_err(|_| node.mismatch("a name in quotes, or a number"))
    }

    fn write(&self) -> Option<Data> {
        let whole = self.0.parse::<u32>().ok().filter(|number| number.to_string() == self.0);
        whole.write().or_else(|| self.0.write())
    }

    fn schema() -> Schema {
        json!({ "anyOf": [String::schema(), f64::schema()] })
    }
}

fn words(keys: &mut Keys<'_>, key: &'static str, values: &mut Vec<String>) {
    let mut words: Vec<_> = values.drain(..).map(Word).collect();
    keys.key(key, &mut words);
    values.extend(words.into_iter().map(|word| word.0));
}

impl Record for Filter {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.required("column", &mut self.column);
        keys.key("min", &mut self.min);
        keys.key("max", &mut self.max);
        words(keys, "only", &mut self.only);
        words(keys, "not", &mut self.not);
    }
}

/// For a table whose defaults are its type's.
macro_rules! record {
    ($type:ty: $($need:ident $key:ident),+) => {
        impl Record for $type {
            fn blank() -> Self {
                Self::default()
            }

            fn keys(&mut self, keys: &mut Keys<'_>) {
                $(keys.$need(stringify!($key), &mut self.$key);)+
            }
        }
    };
}
record!(Isosurface: key level, key grid, key color, key opacity, key material);
record!(Legend: key title, key size, key place);
record!(ScaleBar: key length, key unit);
record!(Outline: key width, key color, key depth);
record!(Slice: required point, required normal);
record!(TypeOptions: key name, key color, key radius, key material, key hide);
