//! Changes to the text of a TOML file that keep its comments, layout, line ends and BOM.
//!
//! Each function takes the text and a dotted key, and returns the new text. Keys ignore letter case, as they do when
//! the file is read.

use anyhow::{Context, Result, anyhow, bail};
use tierwise::internal::without_bom;
use toml_edit::{Array, ArrayOfTables, Document, DocumentMut, Item, Key, RawString, Table, TableLike, Value};

/// Gives a key this value. A comment beside the old value stays.
pub(crate) fn set(text: &str, key: &str, mut value: Value) -> Result<String> {
    edit(text, key, |item| {
        match item {
            Item::None => {}
            Item::Value(old) => *value.decor_mut() = old.decor().clone(),
            _ => bail!("`{key}` is a section, and takes no value"),
        }
        *item = Item::Value(value);
        Ok(())
    })
}

/// Adds a string to a list, unless the list has it.
pub(crate) fn add(text: &str, key: &str, word: &str) -> Result<String> {
    edit(text, key, |item| {
        let list = item.or_insert(toml_edit::value(Array::new())).as_array_mut();
        let list = list.with_context(|| format!("`{key}` is not a list of words"))?;
        if position(list, word).is_none() {
            push(list, word.into());
        }
        Ok(())
    })
}

/// Appends a `[[key]]` table, with a comment above it.
pub(crate) fn append_table(text: &str, key: &str, mut table: Table, comment: &str) -> Result<String> {
    let comment: String =
        comment.lines().map(|line| ["# ", &tierwise::internal::printable(line), "\n"].concat()).collect();
    let gap = if text.trim().is_empty() { "" } else { "\n" };
    table.decor_mut().set_prefix(format!("{gap}{comment}"));
    edit(text, key, |item| {
        match item.or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(Value::Array(list)) => push(list, table.into_inline_table().into()),
            _ => bail!("`{key}` is not a list"),
        }
        Ok(())
    })
}

/// Takes a string out of a list. The comments around it stay.
pub(crate) fn remove(text: &str, key: &str, word: &str) -> Result<String> {
    edit(text, key, |item| {
        let missing = || anyhow!("`{key}` has no item `{word}` here");
        let list = item.as_array_mut().ok_or_else(missing)?;
        let index = position(list, word).ok_or_else(missing)?;
        let removed = list.remove(index);
        let before = raw(removed.decor().prefix());
        let lines_before = before.rsplit_once('\n').map_or("", |(lines, _)| lines);
        if let Some(next) = list.get_mut(index) {
            let own = raw(next.decor().prefix());
            let prefix = if own.contains('\n') { format!("{lines_before}{own}") } else { before.to_owned() };
            next.decor_mut().set_prefix(prefix);
        } else {
            let after = [raw(removed.decor().suffix()), raw(Some(list.trailing()))].concat();
            let line_end = if lines_before.contains('#') && !after.contains('\n') { "\n" } else { "" };
            list.set_trailing(format!("{lines_before}{line_end}{after}"));
        }
        Ok(())
    })
}

/// Removes a key's own lines. The comments above it stay, as they may be about the whole file.
pub(crate) fn unset(text: &str, key: &str) -> Result<String> {
    let document = Document::parse(text)?;
    let mut item = document.as_item();
    let mut is_inline = false;
    let mut key_span = None;
    for name in path(key)? {
        is_inline |= item.is_inline_table();
        let found = item.as_table_like().and_then(|table| table.get_key_value(&spelling(table, &name)));
        let (found_key, found_item) = found.with_context(|| format!("`{key}` is not set here"))?;
        key_span = found_key.span();
        item = found_item;
    }
    let (Some(key_span), Some(value_span)) = (key_span, item.as_value().and_then(Value::span)) else {
        bail!("`{key}` is a section: name one of its keys, or edit the file");
    };
    if is_inline {
        return edit(text, key, |item| {
            *item = Item::None;
            Ok(())
        });
    }
    let first_line = bom_of(text).len();
    let start = text[..key_span.start].rfind('\n').map_or(first_line, |end| end + 1);
    let rest = text[value_span.end..].split_once('\n').map_or("", |(_, rest)| rest);
    Ok([&text[..start], rest].concat())
}

/// Lets `change` work on the item at a key, which is [`Item::None`] if the file lacks it.
fn edit(text: &str, key: &str, change: impl FnOnce(&mut Item) -> Result<()>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    // In a file of comments alone, what is new belongs below them.
    let mut heading = String::new();
    if document.is_empty() {
        heading = raw(Some(document.trailing())).lines().map(|line| [line, "\n"].concat()).collect();
        document.set_trailing("");
    }

    let mut item = document.as_item_mut();
    for name in path(key)? {
        let mut section = Table::new();
        section.set_implicit(true);
        let table = item.or_insert(Item::Table(section)).as_table_like();
        let name = spelling(table.with_context(|| format!("`{key}` is below a key that is not a section"))?, &name);
        item = &mut item[name];
    }
    change(item)?;

    // `toml_edit` writes no BOM, and ends every line with a line feed.
    let edited = format!("{}{heading}{document}", bom_of(text));
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn bom_of(text: &str) -> &str {
    &text[..text.len() - without_bom(text).len()]
}

fn path(key: &str) -> Result<Vec<Key>> {
    Key::parse(key).map_err(|_| anyhow!("`{key}` is not a key: quote a part that has signs, as in slash.\"git:push\""))
}

/// A name as the table already spells it.
fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

fn position(list: &Array, word: &str) -> Option<usize> {
    list.iter().position(|item| item.as_str() == Some(word))
}

/// In a list with an item on each line, the new one gets a line too, below any comment on the last.
fn push(list: &mut Array, value: Value) {
    let mut tail = raw(Some(list.trailing())).to_owned();
    let mut indent = "    ".to_owned();
    if let Some(last) = list.iter_mut().last() {
        tail.insert_str(0, raw(last.decor().suffix()));
        last.decor_mut().set_suffix("");
        if let Some((_, own)) = raw(last.decor().prefix()).rsplit_once('\n') {
            own.clone_into(&mut indent);
        }
    }
    if let Some((comments, before_bracket)) = tail.rsplit_once('\n') {
        list.push_formatted(value.decorated(format!("{comments}\n{indent}"), ""));
        list.set_trailing(format!("\n{before_bracket}"));
    } else {
        list.push(value);
        list.set_trailing(tail);
    }
}

/// The spaces and comments on one side of a value.
fn raw(decor: Option<&RawString>) -> &str {
    decor.and_then(RawString::as_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_goes_last_and_its_comment_stays_a_comment() {
        let table = || Table::from_iter([("words", "a \"b\"")]);
        let once = append_table("gate = true\r\n", "rules", table(), "why\ngate = false").unwrap();
        assert_eq!(once, "gate = true\r\n\r\n# why\r\n# gate = false\r\n[[rules]]\r\nwords = 'a \"b\"'\r\n");
        let twice = append_table(&once, "rules", table(), "a\rb\u{1b}").unwrap();
        assert!(twice.starts_with(&once));
        assert_eq!(twice.parse::<DocumentMut>().unwrap()["rules"].as_array_of_tables().unwrap().len(), 2);
    }

    #[test]
    fn lists_keep_their_layout_and_comments() {
        for (before, after) in [
            ("a = []\n", "a = [\"new\"]\n"),
            ("a = [ 'x' ] # why\n", "a = [ 'x', \"new\" ] # why\n"),
            ("a = [\n  'x', # why\n]\n", "a = [\n  'x', # why\n  \"new\",\n]\n"),
            ("a = [\n  'x' # why\n]\n", "a = [\n  'x', # why\n  \"new\"\n]\n"),
        ] {
            assert_eq!(add(before, "a", "new").unwrap(), after);
            assert_eq!(add(after, "a", "new").unwrap(), after);
            assert_eq!(remove(after, "a", "new").unwrap(), before);
        }
        assert_eq!(remove("a = ['x', 'y']\n", "a", "x").unwrap(), "a = ['y']\n");
        assert_eq!(remove("a = ['x', # why\n 'y']\n", "a", "y").unwrap(), "a = ['x' # why\n]\n");
    }

    #[test]
    fn keys_are_found_however_they_are_written() {
        for text in ["[A]\nB = 1\nc = 2\n", "a.b = 1\na.c = 2\n", "a = { b = 1, c = 2 }\n"] {
            assert_eq!(set(text, "a.b", 3.into()).unwrap(), text.replace('1', "3"));
            let left = unset(text, "a.b").unwrap();
            assert!(!left.contains('1') && left.contains("c = 2"), "{left}");
            let deeper: DocumentMut = set(text, "a.d.e", 4.into()).unwrap().to_lowercase().parse().unwrap();
            assert_eq!(deeper["a"]["d"]["e"].as_integer(), Some(4));
        }
    }
}
