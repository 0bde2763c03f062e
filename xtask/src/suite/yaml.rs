//! YAML with every scalar left as text, because a buffer's format decides what `-0` or `nan` is.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use yaml_rust2::Event;
use yaml_rust2::parser::Parser;

pub enum Node {
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// What a missing key gives.
static ABSENT: Node = Node::List(Vec::new());

/// Reads the first document.
pub fn parse(text: &str) -> Result<Node> {
    let text = strict(text);
    let mut parser = Parser::new_from_str(&text);
    // The collections that are still open, outermost first.
    let mut open: Vec<Vec<Node>> = Vec::new();
    loop {
        let node = match parser.next_token()?.0 {
            Event::Scalar(text, ..) => Node::Text(text),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Node::List(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut items = open.pop().unwrap_or_default().into_iter();
                Node::Map(std::iter::from_fn(|| Some((items.next()?, items.next()?))).collect())
            }
            Event::StreamEnd => bail!("the YAML is empty"),
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.push(node),
            None => return Ok(node),
        }
    }
}

/// Mends what only LLVM's reader takes: tabs, doubled commas, and lists indented at will.
fn strict(text: &str) -> String {
    let mut mended = String::new();
    let mut depth = 0;
    for line in text.lines().map(|line| line.split('#').next().unwrap_or_default()) {
        depth = (depth + line.matches('[').count()).saturating_sub(line.matches(']').count());
        mended.push_str(line);
        mended.push(if depth > 0 { ' ' } else { '\n' });
    }
    mended.replace('\t', " ").replace(",,", ",").replace(", ,", ",")
}

impl Node {
    pub fn get(&self, key: &str) -> &Node {
        let Node::Map(entries) = self else { return &ABSENT };
        entries
            .iter()
            .find(|(name, _)| name.text() == Some(key))
            .map_or(&ABSENT, |(_, value)| value)
    }

    pub fn items(&self) -> &[Node] {
        if let Node::List(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Node::Text(text) = self { Some(text) } else { None }
    }

    pub fn name(&self, key: &str) -> Result<&str> {
        self.get(key).text().with_context(|| format!("`{key}` is missing"))
    }

    pub fn value<T: FromStr>(&self, key: &str) -> Result<T> {
        let text = self.name(key)?;
        text.parse().map_err(|_| anyhow!("`{key}` cannot be `{text}`"))
    }

    pub fn value_or<T: FromStr>(&self, key: &str, default: T) -> Result<T> {
        self.get(key).text().map_or(Ok(default), |_| self.value(key))
    }
}
