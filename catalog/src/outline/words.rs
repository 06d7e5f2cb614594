//! The words that a line can start with: ours, the catalog's own components, and the project's.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;

use super::cells::Signature;
use super::definition::Definition;
use crate::catalog::{self, Catalog, Shape, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// Text that had no `Text` before it.
    Paragraph,
    /// A run of Markdown list items.
    Bullets,
    Divider,
    Code,
    Column,
    Row,
    Grid,
    Card,
    Form,
    Modal,
    Tabs,
    Tab,
    Accordion,
    Section,
    Each,
    Metric,
    Callout,
    Badge,
    Tags,
    Progress,
    Image,
    Icon,
    Link,
    Facts,
    Steps,
    Gallery,
    Table,
    Chart,
    Col,
    Data,
    Source,
    Input,
    Select,
    Radio,
    Checks,
    Checkbox,
    Switch,
    Slider,
    Date,
    Upload,
    Button,
    /// A component of the catalog that has no word of ours. Its schema says how it is written.
    Own,
    /// It stands for the lines of a [`Definition`].
    Defined,
    Unknown,
}

/// What the lines that are indented under a component are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Body {
    /// They follow it, as if they were not indented.
    Nothing,
    Children,
    Rows,
}

#[derive(Debug)]
pub(super) struct Word {
    pub name: String,
    pub kind: Kind,
    pub body: Body,
    pub signature: Signature,
    pub is_input: bool,
    pub definition: Option<Arc<Definition>>,
}

pub(super) const TONES: [&str; 5] = ["neutral", "info", "success", "warning", "danger"];

/// In a signature, `TONE` stands for the choice of a tone, `TONES` for the labels that get each,
/// and `FIELD` for what every input takes.
const BUILT_IN: [(Kind, Body, &str); 43] = {
    use Body::{Children, Nothing, Rows};
    [
        (Kind::Text, Nothing, ""),
        (Kind::Paragraph, Nothing, ""),
        (Kind::Bullets, Nothing, ""),
        (Kind::Unknown, Children, ""),
        (Kind::Divider, Nothing, ""),
        (Kind::Code, Rows, "language?"),
        (Kind::Column, Children, "align[start center end]"),
        (Kind::Row, Children, "justify[start center end spaceBetween]"),
        (Kind::Grid, Children, ""),
        (Kind::Card, Children, "title?|subtitle?"),
        (Kind::Form, Children, "title?"),
        (Kind::Modal, Children, "label"),
        (Kind::Tabs, Children, ""),
        (Kind::Tab, Children, "title"),
        (Kind::Accordion, Children, ""),
        (Kind::Section, Children, "title|text?|[open]"),
        (Kind::Each, Children, "list"),
        (Kind::Metric, Nothing, "label|value|note?|trend[up down flat]|TONE"),
        (Kind::Callout, Nothing, "title|text?|TONE"),
        (Kind::Badge, Nothing, "label|TONE|TONES"),
        (Kind::Tags, Nothing, "tag|…"),
        (Kind::Progress, Nothing, "label|percent|TONE"),
        (Kind::Image, Nothing, "url|description?|variant[icon avatar header]"),
        (Kind::Icon, Nothing, "name"),
        (Kind::Link, Nothing, "label|url"),
        (Kind::Facts, Rows, "title?"),
        (Kind::Steps, Rows, "title?|current="),
        (Kind::Gallery, Rows, "title?"),
        (Kind::Table, Rows, "title?|list?|select=|key=|total="),
        (
            Kind::Chart,
            Rows,
            "title?|list?|kind[bar line area pie donut scatter]|[stacked]|x=|y=|y2=",
        ),
        (Kind::Col, Children, "heading|value?|[badge total y2]|TONES"),
        (Kind::Data, Rows, "name"),
        (Kind::Source, Nothing, "name|tool|every=|*="),
        (
            Kind::Input,
            Nothing,
            "label|placeholder?|kind[text email url phone number password long]|min=|max=|pattern=|FIELD",
        ),
        (Kind::Select, Rows, "label|placeholder?|[multiple]|min=|max=|FIELD|…"),
        (Kind::Radio, Rows, "label|FIELD|…"),
        (Kind::Checks, Rows, "label|min=|max=|FIELD|…"),
        (Kind::Checkbox, Nothing, "label|note?|[on off]|FIELD"),
        (Kind::Switch, Nothing, "label|note?|[on off]|FIELD"),
        (Kind::Slider, Nothing, "label|min|max|step=|FIELD"),
        (Kind::Date, Nothing, "label|kind[date time datetime]|min=|max=|FIELD"),
        (Kind::Upload, Nothing, "label|accept=|FIELD"),
        (
            Kind::Button,
            Nothing,
            "label|variant[primary danger quiet borderless secondary]|[close]|event=|url=|*=",
        ),
    ]
};

/// Other names that models and the basic catalog have for our words.
const ALIASES: [(&str, Kind); 5] = [
    ("TextField", Kind::Input),
    ("CheckBox", Kind::Checkbox),
    ("ChoicePicker", Kind::Radio),
    ("DateTimeInput", Kind::Date),
    ("List", Kind::Column),
];

static WORDS: LazyLock<Vec<Arc<Word>>> = LazyLock::new(|| {
    let word = |(kind, body, signature): (Kind, Body, &str)| {
        let is_input = signature.contains("FIELD");
        let signature = signature
            .replace("FIELD", "[required]|value=|error=")
            .replace("TONES", &TONES.map(|tone| format!("{tone}=")).join("|"))
            .replace("TONE", &format!("tone[{}]", TONES.join(" ")));
        let (name, signature) = (format!("{kind:?}"), Signature::parse(&signature));
        Arc::new(Word { name, kind, body, signature, is_input, definition: None })
    };
    BUILT_IN.map(word).into()
});

pub(super) fn built_in(name: &str) -> Option<&'static Word> {
    WORDS.iter().map(Arc::as_ref).find(|word| word.name == name)
}

impl Kind {
    /// Our word of this kind.
    pub fn word(self) -> Arc<Word> {
        Arc::clone(WORDS.iter().find(|word| word.kind == self).unwrap_or(&WORDS[0]))
    }
}

#[derive(Debug)]
pub(super) struct Vocabulary(IndexMap<String, Arc<Word>>);

impl Vocabulary {
    /// Of two words with one name, the catalog's own component wins, then the project's outline.
    pub fn new(catalog: &Catalog, definitions: &[Arc<Definition>]) -> Self {
        let is_written = |word: &&Arc<Word>| {
            !matches!(word.kind, Kind::Paragraph | Kind::Bullets | Kind::Unknown)
        };
        let ours = WORDS.iter().filter(is_written).map(|word| (word.name.clone(), word.clone()));
        let mut words = IndexMap::from_iter(ours);
        words.extend(ALIASES.map(|(name, kind)| (name.to_owned(), kind.word())));
        let own = catalog.components.iter().filter(|(name, _)| {
            !(catalog.draws_rich(name) || Catalog::is_basic(name) && words.contains_key(*name))
        });
        let own = Vec::from_iter(own.map(|(name, schema)| own_word(name, &schema.shape)));
        let defined = definitions.iter().map(|definition| Word {
            name: definition.name().to_owned(),
            kind: Kind::Defined,
            body: Body::Children,
            signature: definition.signature.clone(),
            is_input: false,
            definition: Some(definition.clone()),
        });
        words.extend(defined.chain(own).map(|word| (word.name.clone(), Arc::new(word))));
        Self(words)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Word>> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(String::as_str)
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.0.values().map(Arc::as_ref)
    }
}

/// Where a property of a catalog's own component gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Cell,
    Children,
    Child,
    Rows,
    Action,
    Input,
    Checks,
}

/// The properties of a catalog's own component that an outline can give.
pub(super) fn roles(shape: &Shape) -> impl Iterator<Item = (&str, &Shape, Role)> {
    let own = shape.properties.iter().filter(|(name, property)| {
        !["id", "component", "accessibility", "weight"].contains(&name.as_str())
            && property.marks.withheld != Some(true)
    });
    own.map(|(name, property)| {
        let role = match property.kind {
            _ if property.marks.editable == Some(true) => Role::Input,
            Some(catalog::Kind::ChildList) => Role::Children,
            Some(catalog::Kind::ComponentId) => Role::Child,
            Some(catalog::Kind::Action) => Role::Action,
            None if name == "checks" => Role::Checks,
            None if property.types == ["array"] => Role::Rows,
            _ => Role::Cell,
        };
        (name.as_str(), property, role)
    })
}

pub(super) fn is_boolean(shape: &Shape) -> bool {
    shape.types == ["boolean"] || shape.kind == Some(catalog::Kind::Dynamic(Type::Boolean))
}

fn own_word(name: &str, shape: &Shape) -> Word {
    let (mut signature, mut body, mut is_input) = (Signature::default(), Body::Nothing, false);
    for key in &shape.required {
        let is_cell = roles(shape).any(|(name, _, role)| name == key && role == Role::Cell);
        if is_cell && !signature.required.contains(key) {
            signature.required.push(key.clone());
        }
    }
    for (key, property, role) in roles(shape) {
        let key = key.to_owned();
        let options = property.options.iter().filter_map(|option| option.as_str());
        let options = Vec::from_iter(options.map(str::to_owned));
        match role {
            Role::Cell if signature.required.contains(&key) => {}
            Role::Cell if !options.is_empty() => signature.choices.push((key, options)),
            Role::Cell if is_boolean(property) => signature.switches.push(key),
            Role::Cell => signature.optional.push(key),
            Role::Children | Role::Child => body = Body::Children,
            Role::Rows if body == Body::Nothing => body = Body::Rows,
            Role::Action if !signature.takes_any_name => {
                signature.named.push("event".into());
                signature.takes_any_name = true;
            }
            Role::Input if !is_input => {
                is_input = true;
                signature.named.extend(["id".into(), "value".into()]);
            }
            Role::Checks => signature.switches.push("required".into()),
            _ => {}
        }
    }
    Word { name: name.into(), kind: Kind::Own, body, signature, is_input, definition: None }
}
