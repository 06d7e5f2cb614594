//! The syntax of `formatString`: text with `${/path}` and `${function(name: value)}` in it.

use serde_json::{Map, Value, json};

use crate::problem::quote;

/// The official renderers' limits.
const LONGEST: usize = 10_000;
const MOST_PARTS: usize = 1_000;
const DEEPEST: usize = 16;

/// Splits a template into dynamic values: literals, bindings and calls.
pub(crate) fn parse_template(template: &str) -> Result<Vec<Value>, String> {
    if template.encode_utf16().nth(LONGEST).is_some() {
        return Err(format!("it is longer than {LONGEST} characters"));
    }
    let mut parser = Parser { rest: template };
    let mut parts = Vec::new();
    while !parser.rest.is_empty() {
        if parts.len() == MOST_PARTS {
            return Err(format!("it has more than {MOST_PARTS} parts"));
        }
        parts.push(if parser.eat("\\${") {
            "${".into()
        } else if parser.rest.starts_with("${") {
            parser.expression(0)?
        } else {
            let end = parser.rest.find("${").map_or(parser.rest.len(), |at| {
                at - usize::from(parser.rest[..at].ends_with('\\'))
            });
            parser.take(end).into()
        });
    }
    Ok(parts)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expression(&mut self, depth: usize) -> Result<Value, String> {
        if depth > DEEPEST {
            return Err(format!("it nests more than {DEEPEST} levels deep"));
        }
        self.skip_space();
        if self.eat("${") {
            let inner = self.expression(depth + 1)?;
            return self.expect("}").map(|()| inner);
        }
        if let Some(mark) = self.rest.chars().next().filter(|c| matches!(c, '\'' | '"')) {
            return self.string(mark);
        }
        let unsigned = self.rest.strip_prefix(['+', '-']).unwrap_or(self.rest);
        if unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit())
        {
            let number = self.take_while(|c| c.is_ascii_digit() || "+-.eE".contains(c));
            let finite = number.parse::<f64>().ok().filter(|number| number.is_finite());
            return finite
                .map(Value::from)
                .ok_or_else(|| format!("{} is no number", quote(number)));
        }
        for (keyword, value) in
            [("true", true.into()), ("false", false.into()), ("null", "".into())]
        {
            if let Some(rest) =
                self.rest.strip_prefix(keyword).filter(|rest| !rest.starts_with(is_word))
            {
                self.rest = rest;
                return Ok(value);
            }
        }
        let name = self.take_while(|c| is_word(c) || "/.-".contains(c));
        self.skip_space();
        if self.eat("(") {
            Ok(json!({"call": name, "args": self.arguments(depth)?}))
        } else if name.is_empty() {
            Ok("".into())
        } else {
            Ok(json!({"path": name}))
        }
    }

    fn arguments(&mut self, depth: usize) -> Result<Map<String, Value>, String> {
        let mut arguments = Map::new();
        loop {
            self.skip_space();
            if self.eat(")") {
                return Ok(arguments);
            }
            let name = self.take_while(is_word);
            if name.is_empty() {
                return Err(self.unexpected("a named argument or )"));
            }
            self.expect(":")?;
            arguments.insert(name.to_owned(), self.expression(depth + 1)?);
            self.skip_space();
            self.eat(",");
        }
    }

    fn string(&mut self, mark: char) -> Result<Value, String> {
        let mut chars = self.rest[1..].chars();
        let mut text = String::new();
        while let Some(c) = chars.next() {
            match c {
                '\\' => text.extend(chars.next().map(|escaped| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    other => other,
                })),
                _ if c == mark => {
                    self.rest = chars.as_str();
                    return Ok(text.into());
                }
                _ => text.push(c),
            }
        }
        Err(format!("a {mark} is never closed"))
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        self.skip_space();
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(token)) }
    }

    fn unexpected(&self, expected: &str) -> String {
        let place = if self.rest.is_empty() { "the end".to_owned() } else { quote(self.rest) };
        format!(
            "expected {expected} at {place}. It holds only ASCII paths, literals and calls, no operators"
        )
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn skip_space(&mut self) {
        self.take_while(|c| c.is_ascii_whitespace());
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

/// Older renderers read only ASCII names here.
fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
