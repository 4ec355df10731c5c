//! Writes random queries in the part of SQL that means the same in Hive and SQLite. Every table and
//! every query has the integer columns `a`, `b` and `c`, and the string `s`.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub const TABLES: [&str; 4] = ["t0", "t1", "t2", "t3"];

pub struct Generator {
    random: StdRng,
    aliases: usize,
}

/// The aliases that an expression may read: its own query's, and those of the queries around it.
#[derive(Clone, Default)]
struct Scope {
    own: Vec<String>,
    outer: Vec<String>,
}

impl Scope {
    fn all(&self) -> Vec<String> {
        [&self.own[..], &self.outer].concat()
    }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: StdRng::seed_from_u64(seed), aliases: 0 }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.random_range(0..bound)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn number(&mut self) -> String {
        self.one_of(&["null", "null", "0", "1", "1", "2", "3", "(-1)"]).into()
    }

    pub fn row(&mut self) -> String {
        let text = self.one_of(&["null", "'x'", "'y'", "'longer than twelve bytes'"]);
        format!("({}, {}, {}, {text})", self.number(), self.number(), self.number())
    }

    pub fn query(&mut self, depth: usize) -> String {
        self.query_inside(&[], depth)
    }

    fn query_inside(&mut self, outer: &[String], depth: usize) -> String {
        match self.below(if depth == 0 { 1 } else { 8 }) {
            6 => {
                let operator = self.one_of(&["union", "union all", "intersect", "except"]);
                format!("{} {operator} {}", self.select(outer, depth - 1), self.select(outer, depth - 1))
            }
            7 => {
                let order = "a nulls first, b desc nulls last, c nulls last, s nulls first";
                let (rows, limit) = (self.select(outer, depth - 1), 1 + self.below(3));
                format!(
                    "select * from ({rows}) {} order by {order} limit {limit} offset {}",
                    self.alias(),
                    self.below(2)
                )
            }
            _ => self.select(outer, depth),
        }
    }

    fn alias(&mut self) -> String {
        self.aliases += 1;
        format!("r{}", self.aliases)
    }

    fn select(&mut self, outer: &[String], depth: usize) -> String {
        let mut scope = Scope { own: vec![], outer: outer.to_vec() };
        let mut rest = format!("from {}", self.from(&mut scope, depth));
        if self.below(3) > 0 {
            rest += &format!(" where {}", self.condition(&scope, 2, depth));
        }
        let text = format!("{}.s", self.one_of(&scope.own));
        let [a, b, c] = match self.below(7) {
            0 | 1 => {
                let key = self.column(&scope.own);
                rest += &format!(" group by {key}, {text}");
                if self.below(2) == 0 {
                    rest += &format!(
                        " having {} {} {}",
                        self.aggregate(&scope),
                        self.comparison(),
                        self.number()
                    );
                }
                [key, self.aggregate(&scope), self.aggregate(&scope)]
            }
            2 => {
                let [a, b, c] = [(); 3].map(|()| self.aggregate(&scope));
                return format!("select {a} as a, {b} as b, coalesce({c}, 7) as c, max({text}) as s {rest}");
            }
            3 => [self.column(&scope.own), self.window(&scope), self.window(&scope)],
            _ => [self.column(&scope.own), self.integer(&scope, 2, depth), self.integer(&scope, 1, 0)],
        };
        format!(
            "select {}{a} as a, {b} as b, {c} as c, {text} as s {rest}",
            self.one_of(&["", "", "", "distinct "])
        )
    }

    fn from(&mut self, scope: &mut Scope, depth: usize) -> String {
        let mut from = self.source(scope, depth);
        for _ in 0..self.one_of(&[0, 0, 1, 1, 2]) {
            let (left, right) = (scope.own.clone(), self.source(scope, depth));
            let newest = scope.own[left.len()..].to_vec();
            let mut on = match self.below(6) {
                0 => format!("{}.s = {}.s", self.one_of(&left), newest[0]),
                _ => {
                    let operator = self.one_of(&["=", "=", "=", "is not distinct from", "<"]);
                    format!("{} {operator} {}", self.column(&left), self.column(&newest))
                }
            };
            if self.below(2) == 0 {
                on += &format!(" {} {}", self.one_of(&["and", "and", "or"]), self.condition(scope, 1, 0));
            }
            from += &format!(
                " {} join {right} on {on}",
                self.one_of(&["inner", "inner", "left", "right", "full"])
            );
        }
        from
    }

    fn source(&mut self, scope: &mut Scope, depth: usize) -> String {
        let rows = match depth > 0 && self.below(3) == 0 {
            true => format!("({})", self.query_inside(&scope.outer, depth - 1)),
            false => self.one_of(&["t0", "t1", "t1", "t2", "t2", "t3", "t3", "t3"]).into(),
        };
        scope.own.push(self.alias());
        format!("{rows} {}", scope.own[scope.own.len() - 1])
    }

    fn column(&mut self, aliases: &[String]) -> String {
        format!("{}.{}", self.one_of(aliases), self.one_of(&["a", "b", "c"]))
    }

    fn comparison(&mut self) -> &'static str {
        self.one_of(&["=", "=", "=", "<>", "<", ">=", "is distinct from", "is not distinct from"])
    }

    /// It reads no outer column, which would make it the outer query's aggregate.
    fn aggregate(&mut self, scope: &Scope) -> String {
        match self.one_of(&["count(*", "count(", "count(distinct ", "sum(", "sum(distinct ", "min(", "max("])
        {
            "count(*" => "count(*)".into(),
            call => format!("{call}{})", self.column(&scope.own)),
        }
    }

    /// Only functions and frames that treat equal rows alike, so that ties cannot change the answer.
    fn window(&mut self, scope: &Scope) -> String {
        let partition = if self.below(2) == 0 {
            format!("partition by {}", self.column(&scope.own))
        } else {
            String::new()
        };
        let direction = self.one_of(&["nulls first", "nulls last", "desc nulls first", "desc nulls last"]);
        let order = format!("order by {} {direction}", self.column(&scope.own));
        let frame = self.one_of(&[
            "1 preceding and 1 following",
            "current row and unbounded following",
            "2 preceding and 1 preceding",
        ]);
        let aggregate = self.aggregate(scope).replace("distinct ", "");
        match self.below(5) {
            0 => format!("{}() over ({partition} {order})", self.one_of(&["rank", "dense_rank"])),
            1 => format!("{aggregate} over ({partition})"),
            2 => format!("{aggregate} over ({partition} {order})"),
            _ => format!("{aggregate} over ({partition} {order} range between {frame})"),
        }
    }

    /// `size` bounds the expression's nesting, and `depth` that of its subqueries.
    fn integer(&mut self, scope: &Scope, size: usize, depth: usize) -> String {
        let part = |generator: &mut Self| generator.integer(scope, size - 1, depth);
        match self.below(if size == 0 { 4 } else { 9 }) {
            0 => self.one_of(&["0", "1", "2"]).into(),
            1 => self.column(&scope.all()),
            4 => format!("({} {} {})", part(self), self.one_of(&["+", "-", "*"]), part(self)),
            5 => format!("{}({}, {})", self.one_of(&["coalesce", "nullif"]), part(self), part(self)),
            6 => {
                let condition = self.condition(scope, size - 1, depth);
                format!(
                    "case when {condition} then {} when not {condition} then {} end",
                    part(self),
                    part(self)
                )
            }
            7 | 8 if depth > 0 => {
                let (inner, rest) = self.subquery(scope, depth);
                format!("(select {} {rest})", self.aggregate(&inner))
            }
            _ => self.column(&scope.own),
        }
    }

    fn condition(&mut self, scope: &Scope, size: usize, depth: usize) -> String {
        let not = self.one_of(&["", "not "]);
        let value = |generator: &mut Self| generator.integer(scope, size.saturating_sub(1), depth);
        match self.below(if size == 0 { 4 } else { 10 }) {
            0 => format!("({} is {not}null)", value(self)),
            1 => format!("({} {not}in ({}, {}))", value(self), self.number(), self.number()),
            4 | 5 => {
                let [left, right] = [(); 2].map(|()| self.condition(scope, size - 1, depth));
                format!("({not}({left} {} {right}))", self.one_of(&["and", "or"]))
            }
            6 if depth > 0 => format!("({not}exists (select 1 {}))", self.subquery(scope, depth).1),
            7 | 8 if depth > 0 => {
                let (inner, rest) = self.subquery(scope, depth);
                format!("({} {not}in (select {} {rest}))", value(self), self.integer(&inner, 1, 0))
            }
            9 if depth > 0 => {
                let (inner, rest) = self.subquery(scope, depth);
                let pair = |generator: &mut Self, scope: &Scope| {
                    format!("{}, {}", generator.column(&scope.own), generator.column(&scope.own))
                };
                format!("(({}) {not}in (select {} {rest}))", pair(self, scope), pair(self, &inner))
            }
            _ => format!("({} {} {})", self.column(&scope.own), self.comparison(), value(self)),
        }
    }

    /// A subquery's scope, and its text from `FROM` on.
    fn subquery(&mut self, outer: &Scope, depth: usize) -> (Scope, String) {
        let mut scope = Scope { own: vec![], outer: outer.all() };
        let mut rest = format!(
            "from {} where {}",
            self.from(&mut scope, depth - 1),
            self.condition(&scope, 1, depth - 1)
        );
        if self.below(2) == 0 {
            rest += &format!(" and {} = {}", self.column(&scope.own), self.column(&scope.outer));
        }
        (scope, rest)
    }
}
