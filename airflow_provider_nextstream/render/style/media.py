"""Media queries, answered for a portrait sheet of paper."""

from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Context,
    Token,
    Tokens,
    absolute_length,
    keyword,
    significant,
    split_at,
)

# A query is asked before @page is known, so it is always answered for the text width of A4 with 10 mm margins.
_PRINT_WIDTH = 538.6


def applies_to_print(queries: Tokens) -> bool:
    return any(_query_holds(query) for query in split_at(queries, ","))


def _query_holds(query: Tokens) -> bool:
    words = [keyword(token) for token in query]
    terms = [token for token in query if keyword(token) not in ("only", "not", "and")]
    return all(map(_term_holds, terms)) != ("not" in words)


def _term_holds(term: Token) -> bool:
    if term.type != "() block":
        return keyword(term) in ("print", "all")
    tokens = significant(term.content)
    if len(tokens) < 3:
        return False
    if not keyword(tokens[0]):  # (40rem <= width), or (40rem <= width < 60rem)
        middle = next((index for index, token in enumerate(tokens) if keyword(token)), 0)
        if middle < 2:
            return False
        holds = _compares(keyword(tokens[middle]), tokens[1] == "<", tokens[0])
        rest = tokens[middle:]
        return holds and (len(rest) < 3 or _compares(keyword(rest[0]), rest[1] == ">", rest[-1]))
    feature = keyword(tokens[0])
    return _compares(feature, feature.startswith("min-") or tokens[1] == ">", tokens[-1])


def _compares(feature: str, is_least: bool, value: Token) -> bool:
    if not feature.endswith("width"):
        return keyword(value) in ("portrait", "light", "no-preference")
    try:
        is_wider = absolute_length(value, Context()) <= _PRINT_WIDTH
    except BadValueError:
        return False
    return is_wider == is_least
