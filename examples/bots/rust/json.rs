//! A JSON value, with a small reader: the standard library has none.

#[derive(Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// Each of these panics if the value is of another kind.
impl Json {
    pub fn integer(&self) -> i64 {
        match self {
            Json::Number(number) => *number as i64,
            _ => panic!("{self:?} is not a number"),
        }
    }

    pub fn string(&self) -> &str {
        match self {
            Json::String(string) => string,
            _ => panic!("{self:?} is not a string"),
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::Array(items) => items,
            _ => panic!("{self:?} is not an array"),
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Json::Bool(flag) => *flag,
            _ => panic!("{self:?} is not true or false"),
        }
    }
}

/// An object's field; `Null` if it has none of that name.
impl std::ops::Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        let found = match self {
            Json::Object(fields) => fields.iter().find(|(key, _)| key == name),
            _ => None,
        };
        found.map_or(&Json::Null, |(_, value)| value)
    }
}

pub fn parse(text: &str) -> Option<Json> {
    Reader(text).value()
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn value(&mut self) -> Option<Json> {
        if self.take("{") {
            self.list("}", Self::field).map(Json::Object)
        } else if self.take("[") {
            self.list("]", Self::value).map(Json::Array)
        } else if self.0.starts_with('"') {
            self.string().map(Json::String)
        } else {
            let end = self.0.find([',', ']', '}']).unwrap_or(self.0.len());
            match self.advance(end)?.trim_end() {
                "null" => Some(Json::Null),
                "true" => Some(Json::Bool(true)),
                "false" => Some(Json::Bool(false)),
                number => number.parse().ok().map(Json::Number),
            }
        }
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            (items.is_empty() || self.take(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn field(&mut self) -> Option<(String, Json)> {
        let name = self.string()?;
        self.take(":").then_some(())?;
        Some((name, self.value()?))
    }

    fn string(&mut self) -> Option<String> {
        self.take("\"").then_some(())?;
        let mut string = String::new();
        loop {
            string += self.advance(self.0.find(['"', '\\'])?)?;
            match self.advance(1)? {
                "\"" => return Some(string),
                _ => string.push(self.escaped()?),
            }
        }
    }

    /// Each half of a surrogate pair reads as '?'. Only text meant for people has any.
    fn escaped(&mut self) -> Option<char> {
        Some(match self.advance(1)? {
            "u" => char::from_u32(u32::from_str_radix(self.advance(4)?, 16).ok()?).unwrap_or('?'),
            "b" => '\x08',
            "f" => '\x0c',
            "n" => '\n',
            "r" => '\r',
            "t" => '\t',
            other => other.chars().next()?,
        })
    }

    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.starts_with(token) && self.advance(token.len()).is_some()
    }

    fn advance(&mut self, bytes: usize) -> Option<&'a str> {
        let passed = self.0.get(..bytes)?;
        self.0 = &self.0[bytes..];
        Some(passed)
    }
}
