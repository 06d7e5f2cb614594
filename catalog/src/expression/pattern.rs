//! The regular expressions that renderers will run: a subset of JavaScript's, less those that can
//! backtrack without end. A renderer fails the check for any other, whatever the user types.

use std::iter::Peekable;
use std::str::Chars;

use regex_syntax::hir::{ClassUnicode as Set, ClassUnicodeRange as Range};

const LONGEST_PATTERN: usize = 256;
const LONGEST_INPUT: usize = 4096;

const DIGIT: &[(char, char)] = &[('0', '9')];
const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const NEWLINE: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
#[rustfmt::skip]
const SPACE: &[(char, char)] = &[
    ('\t', '\r'), (' ', ' '), ('\u{a0}', '\u{a0}'), ('\u{1680}', '\u{1680}'), ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'), ('\u{202f}', '\u{202f}'), ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'), ('\u{feff}', '\u{feff}'),
];

/// A usable pattern, rewritten in Rust's syntax with JavaScript's meaning.
pub(crate) struct Pattern(String);

impl Pattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        if source.chars().nth(LONGEST_PATTERN).is_some() {
            return Err("it is longer than 256 characters");
        }
        let mut parser = Parser(source.chars().peekable());
        let node = parser.alternatives()?;
        if parser.0.next().is_some() { Err("a ) has no (") } else { Ok(Self(node.rust)) }
    }

    /// The matcher answers `None` where it would take too long to tell, or renderers differ.
    pub fn matcher(&self) -> impl Fn(&str) -> Option<bool> + use<> {
        let regex = fancy_regex::RegexBuilder::new(&self.0).backtrack_limit(100_000).build().ok();
        move |text| {
            if text.chars().nth(LONGEST_INPUT).is_some() {
                return Some(false);
            }
            // Older renderers match UTF-16 units, so an emoji is two characters to them.
            let units = text.replace(|c: char| c.len_utf16() == 2, "\u{fffd}\u{fffd}");
            let is_match = |text| regex.as_ref()?.is_match(text).ok();
            is_match(text).filter(|verdict| units == text || is_match(&units) == Some(*verdict))
        }
    }
}

/// A parsed part of a pattern, reduced to what the safety rules ask about.
struct Node {
    rust: String,
    is_nullable: bool,
    is_assertion: bool,
    /// The characters that a match can start with, and those that it can hold.
    first: Set,
    chars: Set,
    /// It is, or else contains, a repeat with no upper bound.
    is_unbounded: bool,
    has_unbounded: bool,
    /// It is a choice whose branches can start alike.
    is_ambiguous: bool,
}

impl Node {
    fn empty(rust: impl Into<String>) -> Self {
        Self {
            rust: rust.into(),
            is_nullable: true,
            is_assertion: false,
            first: Set::empty(),
            chars: Set::empty(),
            is_unbounded: false,
            has_unbounded: false,
            is_ambiguous: false,
        }
    }

    fn assertion(rust: impl Into<String>) -> Self {
        Self { is_assertion: true, ..Self::empty(rust) }
    }

    fn one_of(set: Set) -> Self {
        let range = |r: &Range| format!(r"\x{{{:x}}}-\x{{{:x}}}", r.start() as u32, r.end() as u32);
        let rust = format!("[{}]", set.iter().map(range).collect::<String>());
        Self { is_nullable: false, first: set.clone(), chars: set, ..Self::empty(rust) }
    }

    fn absorb(&mut self, part: &Node) {
        self.rust.push_str(&part.rust);
        self.chars.union(&part.chars);
        self.has_unbounded |= part.has_unbounded;
    }
}

type Parsed<T> = Result<T, &'static str>;

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    fn alternatives(&mut self) -> Parsed<Node> {
        let mut choice = self.sequence()?;
        let mut is_ambiguous = false;
        while self.eat('|') {
            let branch = self.sequence()?;
            is_ambiguous |= overlap(&choice.first, &branch.first);
            choice.rust.push('|');
            choice.absorb(&branch);
            choice.first.union(&branch.first);
            choice.is_nullable |= branch.is_nullable;
            choice = Node { is_unbounded: false, is_ambiguous, ..choice };
        }
        Ok(choice)
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut terms = Vec::new();
        // What the unbounded repeats just before this point can still consume.
        let mut greedy = Set::empty();
        while let Some(c) = self.0.next_if(|c| !matches!(c, '|' | ')')) {
            let atom = self.atom(c)?;
            let term = self.repeat(atom)?;
            if term.is_unbounded && overlap(&greedy, &term.chars) {
                return Err("two repeats in a row can match the same characters");
            }
            if !term.is_nullable {
                greedy = Set::empty();
            }
            if term.is_unbounded {
                greedy.union(&term.chars);
            }
            terms.push(term);
        }
        if terms.len() == 1 {
            return Ok(terms.remove(0));
        }
        Ok(terms.iter().fold(Node::empty(""), |mut sequence, term| {
            sequence.absorb(term);
            if sequence.is_nullable {
                sequence.first.union(&term.first);
            }
            sequence.is_nullable &= term.is_nullable;
            sequence
        }))
    }

    fn atom(&mut self, c: char) -> Parsed<Node> {
        let word = "[0-9A-Z_a-z]";
        Ok(match c {
            '^' | '$' => Node::assertion(c),
            '.' => Node::one_of(all_but(set(NEWLINE))),
            '[' => Node::one_of(self.class()?),
            '(' => self.group()?,
            '\\' if self.eat('b') => {
                Node::assertion(format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"))
            }
            '\\' if self.eat('B') => {
                Node::assertion(format!("(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"))
            }
            '\\' => Node::one_of(self.escape()?),
            '*' | '+' | '?' => return Err("a repeat has nothing to repeat"),
            '{' | '}' | ']' => return Err("a literal {, } or ] needs a backslash"),
            _ => Node::one_of(set(&[(c, c)])),
        })
    }

    fn group(&mut self) -> Parsed<Node> {
        let mark = if self.eat('?') { self.0.next() } else { Some(':') };
        let Some(mark @ (':' | '=' | '!')) = mark else {
            return Err("lookbehind, named groups and flags are not supported");
        };
        let inner = self.alternatives()?;
        if !self.eat(')') {
            return Err("a ( is never closed");
        }
        let rust = format!("(?{mark}{})", inner.rust);
        Ok(match mark {
            ':' => Node { rust, is_assertion: false, ..inner },
            _ => Node { has_unbounded: inner.has_unbounded, ..Node::assertion(rust) },
        })
    }

    fn repeat(&mut self, atom: Node) -> Parsed<Node> {
        let (min, max) = match self.0.next_if(|c| matches!(c, '*' | '+' | '?' | '{')) {
            None => return Ok(atom),
            Some('*') => (0, None),
            Some('+') => (1, None),
            Some('?') => (0, Some(1)),
            Some(_) => self.bounds().ok_or("a repeat in braces is malformed")?,
        };
        self.eat('?');
        if atom.is_assertion {
            return Err("an anchor or lookahead cannot be repeated");
        }
        if atom.has_unbounded && max.is_none_or(|max| max > 1) {
            return Err(
                "a repeated group holds +, * or {n,}; give the inner repeat an upper bound",
            );
        }
        if atom.is_ambiguous && max.is_none() {
            return Err("the branches of a repeated group can start with the same character");
        }
        let atom = if max == Some(0) {
            Node { has_unbounded: atom.has_unbounded, ..Node::empty(atom.rust) }
        } else {
            atom
        };
        // Rust refuses to repeat what consumes nothing.
        let rust = match (atom.chars.ranges(), min, max) {
            ([], 0, _) => String::new(),
            ([], ..) => atom.rust.clone(),
            (_, _, Some(max)) => format!("{}{{{min},{max}}}", atom.rust),
            (_, _, None) => format!("{}{{{min},}}", atom.rust),
        };
        Ok(Node {
            rust,
            is_nullable: atom.is_nullable || min == 0,
            is_unbounded: max.is_none(),
            has_unbounded: atom.has_unbounded || max.is_none(),
            is_ambiguous: false,
            ..atom
        })
    }

    fn bounds(&mut self) -> Option<(u16, Option<u16>)> {
        let min = self.digits(10, 6).parse().ok()?;
        let max = match self.eat(',').then(|| self.digits(10, 6)) {
            None => Some(min),
            Some(digits) if digits.is_empty() => None,
            Some(digits) => Some(digits.parse().ok().filter(|max| *max >= min)?),
        };
        self.eat('}').then_some((min, max))
    }

    fn class(&mut self) -> Parsed<Set> {
        let is_negated = self.eat('^');
        let mut class = Set::empty();
        while !self.eat(']') {
            let mut member = self.member()?;
            let mut ahead = self.0.clone();
            if ahead.next() == Some('-') && ahead.next() != Some(']') {
                self.0.next();
                if self.0.peek() == Some(&'-') {
                    return Err("write -- in a class as \\-");
                }
                member = match (single(&member), single(&self.member()?)) {
                    (Some(low), Some(high)) if low <= high => set(&[(low, high)]),
                    _ => return Err("a range in a class is invalid; write a literal - as \\-"),
                };
            }
            class.union(&member);
        }
        if class.ranges().is_empty() {
            return Err("a class is empty");
        }
        Ok(if is_negated { all_but(class) } else { class })
    }

    fn member(&mut self) -> Parsed<Set> {
        match self.0.next().ok_or("a [ is never closed")? {
            '[' => Err("a [ inside a class needs a backslash"),
            c @ ('&' | '-') if self.0.peek() == Some(&c) => Err("a class may not hold && or --"),
            '\\' if self.eat('-') => Ok(set(&[('-', '-')])),
            '\\' if self.eat('b') => Ok(set(&[('\u{8}', '\u{8}')])),
            '\\' => self.escape(),
            c => Ok(set(&[(c, c)])),
        }
    }

    fn escape(&mut self) -> Parsed<Set> {
        let c = match self.0.next() {
            Some(c @ ('d' | 'w' | 's' | 'D' | 'W' | 'S')) => {
                let class = set(match c.to_ascii_lowercase() {
                    'd' => DIGIT,
                    'w' => WORD,
                    _ => SPACE,
                });
                return Ok(if c.is_ascii_uppercase() { all_but(class) } else { class });
            }
            Some('t') => Some('\t'),
            Some('n') => Some('\n'),
            Some('v') => Some('\u{b}'),
            Some('f') => Some('\u{c}'),
            Some('r') => Some('\r'),
            Some('x') => self.code_point(2, 2),
            Some('u') if self.eat('{') => self.code_point(1, 6).filter(|_| self.eat('}')),
            Some('u') => self.code_point(4, 4),
            other => other.filter(|c| r"^$\.*+?()[]{}|/".contains(*c)),
        };
        c.map(|c| set(&[(c, c)])).ok_or(
            "it has a backreference or an unsupported escape; escape only ^$\\.*+?()[]{}|/ and \
             use \\d, \\w, \\s or \\uXXXX",
        )
    }

    fn code_point(&mut self, fewest: usize, most: usize) -> Option<char> {
        let digits = Some(self.digits(16, most)).filter(|digits| digits.len() >= fewest)?;
        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
    }

    fn digits(&mut self, radix: u32, most: usize) -> String {
        std::iter::from_fn(|| self.0.next_if(|c| c.is_digit(radix))).take(most).collect()
    }

    fn eat(&mut self, c: char) -> bool {
        self.0.next_if_eq(&c).is_some()
    }
}

fn set(ranges: &[(char, char)]) -> Set {
    Set::new(ranges.iter().map(|(low, high)| Range::new(*low, *high)))
}

fn all_but(mut set: Set) -> Set {
    set.negate();
    set
}

fn single(set: &Set) -> Option<char> {
    match set.ranges() {
        [range] if range.len() == 1 => Some(range.start()),
        _ => None,
    }
}

fn overlap(a: &Set, b: &Set) -> bool {
    let mut both = a.clone();
    both.intersect(b);
    !both.ranges().is_empty()
}
