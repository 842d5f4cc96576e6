// Sluice's SQL. It is unambiguous and needs three tokens of lookahead at most, so the parser runs in
// SLL mode. Runs of operators are loops, not recursion, so only brackets and CASE deepen the stack.
grammar Sql;

options { caseInsensitive = true; }

// These are ordinary words in a query. StatementReader gives them their types in a statement.
tokens { CREATE, REPLACE, DROP, DESCRIBE, SHOW, STREAM, STREAMS, SUBSCRIPTIONS, LINKS, FLOWS,
         IF, EXISTS, WITH }

query     : SELECT item (COMMA item)* FROM source clause* SEMICOLON? EOF ;
condition : expression EOF ;

item   : (qualifier=name DOT)? STAR | expression alias? ;
source : (name | TEXT) alias? ;
alias  : AS? name ;

// Clauses checks their order and number, and so can name the one that is out of place. TUMBLING,
// HOPPING, SIZE, ADVANCE, APPROXIMATE and the units are ordinary words, which the readers check.
clause  : join | window | where | groupBy | having | dedup ;
join    : JOIN source (WITHIN duration)? ON expression ;
window  : WINDOW kind=WORD OPEN sizeWord=WORD size=duration
          (COMMA advanceWord=WORD BY advance=duration)? (COMMA graceWord=WORD grace=duration)? CLOSE ;
where   : WHERE expression ;
groupBy : GROUP BY expression (COMMA expression)* ;
having  : HAVING expression ;
dedup   : DEDUP BY expression (COMMA expression)* (WITHIN duration rate?)? ;
rate    : WORD MINUS? NUMBER ;

// Durations refuses all but a number and a unit.
duration : MINUS? (NUMBER unit=WORD? | NUMBER_WORD | TEXT) ;

expression  : conjunction (OR conjunction)* ;
conjunction : predicate (AND predicate)* ;
predicate   : NOT* value (comparison | is | negated=NOT? (between | in | like))? ;

comparison : op=(EQ | NE | LT | LE | GT | GE) value ;
is         : IS NOT? (what=(NULL | TRUE | FALSE | UNKNOWN) | what=DISTINCT FROM value) ;
between    : BETWEEN value AND value ;
in         : IN OPEN value (COMMA value)* CLOSE ;
like       : LIKE value (ESCAPE TEXT)? ;

// ValueBuilder applies the precedence, which spares each item of a long list two nodes of the tree.
value   : operand ((STAR | SLASH | PERCENT | PLUS | MINUS | BARS) operand)* ;
operand : (PLUS | MINUS)*
          ( literal=(NUMBER | TEXT | TRUE | FALSE | NULL)
          | path
          | call
          | position
          | typed
          | choice
          | OPEN expression CLOSE
          ) ;

path : (name | META) step* ;
step : DOT (name | META) | OPEN_SQUARE (STAR | MINUS? NUMBER) CLOSE_SQUARE ;

// CAST and TIMESTAMP are ordinary words, so that fields may have those names.
call   : WORD OPEN
         ( STAR
         | expression (AS type precision? | FROM expression (forWord=WORD expression)? | (COMMA expression)*)
         )? CLOSE ;
type   : WORD WORD? ;
typed  : WORD TEXT ;
choice : CASE subject=expression? branch+ (ELSE otherwise=expression)? END ;
branch : WHEN expression THEN expression ;

precision : OPEN NUMBER (COMMA NUMBER)? CLOSE ;
position  : POSITION OPEN value IN value CLOSE ;

name : WORD | QUOTED | ESCAPE | DISTINCT | UNKNOWN | POSITION ;

statement : ( create
            | DROP STREAM (IF EXISTS)? target
            | DESCRIBE STREAM? target
            | SHOW (STREAMS | SUBSCRIPTIONS | LINKS | FLOWS)
            ) SEMICOLON? EOF ;
create    : CREATE (OR REPLACE)? STREAM (IF NOT EXISTS)? target
            (OPEN checked (COMMA checked)* CLOSE)?
            (WITH OPEN setting (COMMA setting)* CLOSE)? ;
checked   : anyName type (NOT NULL)? ;
setting   : anyName EQ TEXT ;
target    : anyName | TEXT ;
anyName   : name | CREATE | REPLACE | DROP | DESCRIBE | SHOW | STREAM | STREAMS | SUBSCRIPTIONS | IF
          | LINKS | FLOWS | EXISTS | WITH ;

// The reserved words. SyntaxErrors relies on their lying between SELECT and DEDUP.
SELECT  : 'select' ;
FROM    : 'from' ;
WHERE   : 'where' ;
AS      : 'as' ;
AND     : 'and' ;
OR      : 'or' ;
NOT     : 'not' ;
IN      : 'in' ;
IS      : 'is' ;
NULL    : 'null' ;
LIKE    : 'like' ;
BETWEEN : 'between' ;
TRUE    : 'true' ;
FALSE   : 'false' ;
CASE    : 'case' ;
WHEN    : 'when' ;
THEN    : 'then' ;
ELSE    : 'else' ;
END     : 'end' ;
JOIN    : 'join' ;
ON      : 'on' ;
WITHIN  : 'within' ;
WINDOW  : 'window' ;
GROUP   : 'group' ;
BY      : 'by' ;
HAVING  : 'having' ;
DEDUP   : 'dedup' ;

// These are names too.
ESCAPE   : 'escape' ;
DISTINCT : 'distinct' ;
UNKNOWN  : 'unknown' ;
POSITION : 'position' ;

EQ           : '=' | '==' ;
NE           : '<>' | '!=' ;
LT           : '<' ;
LE           : '<=' ;
GT           : '>' ;
GE           : '>=' ;
PLUS         : '+' ;
MINUS        : '-' ;
STAR         : '*' ;
SLASH        : '/' ;
PERCENT      : '%' ;
BARS         : '||' ;
OPEN         : '(' ;
CLOSE        : ')' ;
OPEN_SQUARE  : '[' ;
CLOSE_SQUARE : ']' ;
COMMA        : ',' ;
DOT          : '.' ;
SEMICOLON    : ';' ;

NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('e' [+-]? [0-9]+)? ;
TEXT   : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED : '"' (~'"' | '""')* '"' ;
WORD   : LETTER (LETTER | FOLLOWER)* ;
META   : '@' WORD ;

SPACE   : [ \t\r\n\f\u00A0\uFEFF]+ -> skip ;
COMMENT : ('--' ~[\r\n]* | '/*' .*? '*/') -> skip ;

// No rule takes these. They let the parser, which knows what it expected, report every fault.
NUMBER_WORD  : NUMBER WORD ;
OPEN_COMMENT : '/*' ;
STRAY        : . ;

fragment LETTER   options { caseInsensitive = false; } : [\p{L}_] ;
fragment FOLLOWER options { caseInsensitive = false; } : [\p{Nd}\p{M}] ;
