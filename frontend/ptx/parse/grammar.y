// The grammar of PTX. It takes any instruction with any operands; translation gives them meaning.

%require "3.6"
%define api.pure full
%define api.prefix {cw_ptx_yy}
%define api.token.prefix {T_}
%define parse.error custom
%param {void *scanner}
%parse-param {ptx_parser *p}
%expect 0

%code requires {
#include "frontend/ptx/parse/parser.h"
}

%code provides {
int cw_ptx_yylex(CW_PTX_YYSTYPE *value, void *scanner);
}

%code {
#include <string.h>

// The stack never moves to the heap, where a refusal would leak it.
#define YYINITDEPTH PTX_MAX_NESTING
#define YYMAXDEPTH PTX_MAX_NESTING

static void yyerror(void *scanner, ptx_parser *p, const char *message);

// With one GPU, a .unified address is an ordinary one.
static ptx_operand_kind suffixed_kind(ptx_word suffix)
{
    return strcmp(suffix.name->text, ".unified") == 0 ? PTX_ADDRESS : PTX_OTHER;
}
}

%union {
    ptx_word word;
    ptx_operand operand;
    ptx_statement *statement;
    ptx_position position;
    uint32_t count;
}

%token END 0 "the end of the text"
%token VERSION ".version" TARGET ".target" ADDRESS_SIZE ".address_size"
%token FILE ".file" LOC ".loc" PRAGMA ".pragma" ALIAS ".alias"
%token ENTRY ".entry" FUNC ".func" EXTERN ".extern"
%token VISIBLE ".visible" WEAK ".weak" COMMON ".common"
%token ALIGN ".align" ATTRIBUTE ".attribute"
%token BRANCH_TARGETS ".branchtargets" CALL_TARGETS ".calltargets" CALL_PROTOTYPE ".callprototype"
%token <word> STRING "a string" NO_UNROLL "nounroll"
%token <word> WORD "a name" MODIFIER "a modifier" SPACE "a state space"
%token <operand> INTEGER "an integer" REAL "a number"
%token SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AT_MOST "<=" AT_LEAST ">=" EQUAL "==" UNEQUAL "!="
%token BOTH "&&" EITHER "||"

%type <word> opcode modifier string
%type <position> position
%type <operand> operand vector expression
%type <statement> instruction
%type <count> label_list labels operands some_operands numbers some_numbers

%right '?' ':'
%left "||"
%left "&&"
%left '|'
%left '^'
%left '&'
%left "==" "!="
%left '<' '>' "<=" ">="
%left "<<" ">>"
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

module: ".version" target items ;

target: ".target" WORD                      { cw_ptx_add_target(p, $2.name); }
      | target ',' WORD                     { cw_ptx_add_target(p, $3.name); }
      ;

items: %empty
     | items item                           { p->is_extern = false; }
     ;

item: target
    | ".address_size" INTEGER               { cw_ptx_set_address_size(p, $2.bits); }
    | ".alias" WORD ',' WORD ';'            { cw_ptx_alias(p, $2.name, $4.name); }
    | file
    | pragma
    | linkage variables ';'
    | linkage function                      { cw_ptx_end_function(p); }
    ;

linkage: %empty                             { p->linkage = PTX_PRIVATE; }
       | linkage ".visible"                 { p->linkage = PTX_VISIBLE; }
       | linkage ".weak"                    { p->linkage = PTX_WEAK; }
       | linkage ".common"                  { p->linkage = PTX_COMMON; }
       | linkage ".extern"                  { p->is_extern = true; }
       ;

// Annotations.

file: ".file" INTEGER string file_stamp     { cw_ptx_name_file(p, $2.bits, $3.name); } ;

file_stamp: %empty | ',' INTEGER ',' INTEGER ;

location: ".loc" position                   { cw_ptx_locate(p, $2, (ptx_position){0}); }
        | ".loc" position ',' WORD debug_label ',' WORD position { cw_ptx_locate(p, $2, $8); }
        ;

position: INTEGER INTEGER INTEGER           { $$ = cw_ptx_position(p, $1.bits, $2.bits, $3.bits); } ;

debug_label: WORD | WORD '+' INTEGER | MODIFIER | MODIFIER '+' INTEGER ;

pragma: ".pragma" requests ';' ;

requests: request | requests ',' request ;

request: STRING                             { }
       | NO_UNROLL                          { cw_ptx_keep_loops(p); }
       ;

string: STRING | NO_UNROLL ;

attributes: ".attribute" '(' attribute_list ')' ;

attribute_list: attribute | attribute_list ',' attribute ;

attribute: MODIFIER { p->qualifiers.is_managed |= strcmp($1.name->text, ".managed") == 0; }
         | MODIFIER '(' INTEGER ',' INTEGER ')'
         ;

// Variables.

variables: qualifiers variable | variables ',' variable ;

qualifiers: SPACE                           { cw_ptx_begin_qualifiers(p, $1.name); }
          | qualifiers modifier             { cw_ptx_qualify(p, $2.name); }
          | qualifiers ".align" INTEGER     { cw_ptx_align(p, $3.bits); }
          | qualifiers attributes
          ;

modifier: MODIFIER | SPACE ;

variable: bound_variable                    { cw_ptx_end_variable(p); }
        | bound_variable '='                { cw_ptx_begin_initialiser(p); }
          value                             { cw_ptx_end_variable(p); }
        ;

bound_variable: shape                       { cw_ptx_end_shape(p); cw_ptx_bind_variable(p); } ;

shape: array
     | declared_name '<' INTEGER '>'        { cw_ptx_set_range(p, $3.bits); }
     ;

array: declared_name
     | array '[' ']'                        { cw_ptx_add_dimension(p, 0); }
     | array '[' expression ']'             { cw_ptx_add_dimension(p, cw_ptx_count(p, $3)); }
     ;

declared_name: WORD                         { cw_ptx_begin_declaration(p, $1); } ;

value: expression                           { cw_ptx_add_value(p, $1); }
     | WORD '=' expression                  { cw_ptx_add_value(p, (ptx_operand){.kind = PTX_OTHER}); }
     | open_brace '}'                       { cw_ptx_close_brace(p); }
     | open_brace values '}'                { cw_ptx_close_brace(p); }
     ;

open_brace: '{'                             { cw_ptx_open_brace(p); } ;

values: value | values ',' value ;

// Functions.

function: heading ';' | heading scope ;

heading: function_kind parameter_list function_name parameter_list
       | heading MODIFIER numbers           { cw_ptx_tune_function(p, $2.name, $3); }
       | heading pragma
       ;

function_kind: ".entry"                     { cw_ptx_begin_function(p, true); }
             | ".func"                      { cw_ptx_begin_function(p, false); }
             | function_kind attributes
             ;

function_name: WORD                         { cw_ptx_name_function(p, $1); } ;

parameter_list: %empty | '(' ')' | '(' parameters ')' ;

parameters: parameter | parameters ',' parameter ;

parameter: qualifiers array                 { cw_ptx_end_shape(p); cw_ptx_end_parameter(p); } ;

numbers: %empty                             { $$ = 0; }
       | some_numbers
       ;

some_numbers: INTEGER                       { cw_ptx_push(p, $1); $$ = 1; }
            | some_numbers ',' INTEGER      { cw_ptx_push(p, $3); $$ = $1 + 1; }
            ;

scope: open_scope statements '}'            { cw_ptx_close_scope(p); } ;

open_scope: '{'                             { cw_ptx_open_scope(p); } ;

statements: %empty | statements statement ;

statement: instruction                      { }
         | '@' WORD instruction             { $3->guard = $2.name; }
         | '@' '!' WORD instruction         { $4->guard = $3.name; $4->guard_negated = true; }
         | linkage variables ';'            { p->is_extern = false; }
         | WORD ':'                         { cw_ptx_add_label(p, $1, 0); }
         | WORD ':' ".branchtargets" label_list ';' { cw_ptx_add_label(p, $1, $4); }
         | WORD ':' ".calltargets" some_operands ';'   { cw_ptx_add_call_targets(p, $1, $4); }
         | prototype parameter_list prototype_name parameter_list promises ';'
         | scope
         | location
         | file
         | pragma
         ;

label_list: labels
          | label_list ',' labels           { $$ = $1 + $3; }
          ;

labels: WORD                                { cw_ptx_push(p, cw_ptx_named($1.name)); $$ = 1; }
      | WORD '<' INTEGER '>'                { $$ = cw_ptx_push_labels(p, $1.name, $3.bits); }
      ;

prototype: WORD ':' ".callprototype"        { cw_ptx_begin_prototype(p, $1); } ;

prototype_name: WORD                        { cw_ptx_name_prototype(p); } ;

promises: %empty
        | promises MODIFIER numbers         { p->operands.count -= $3; }
        ;

// Instructions.

instruction: opcode operands ';'            { $$ = cw_ptx_add_instruction(p, $1, $2); } ;

opcode: WORD                                { $$ = $1; p->site->opcode = $1.name->text; }
      | opcode modifier                     { $$ = $1; cw_ptx_extend_opcode(p, $1.name, $2.name); }
      ;

operands: %empty                            { $$ = 0; }
        | some_operands
        ;

some_operands: operand                      { cw_ptx_push(p, $1); $$ = 1; }
             | some_operands ',' operand    { cw_ptx_push(p, $3); $$ = $1 + 1; }
             ;

operand: expression
       | vector
       | vector '|' WORD                    { $$ = cw_ptx_binary(p, '|', $1, cw_ptx_named($3.name)); }
       | '[' some_operands ']'              { $$ = cw_ptx_gather(p, PTX_ADDRESS, $2); }
       | '[' some_operands ']' MODIFIER     { $$ = cw_ptx_gather(p, suffixed_kind($4), $2); }
       ;

vector: '{' some_operands '}'               { $$ = cw_ptx_gather(p, PTX_VECTOR, $2); } ;

expression: INTEGER
          | REAL
          | WORD                            { $$ = cw_ptx_named($1.name); }
          | WORD '[' expression ']'         { $$ = cw_ptx_element(p, $1.name, $3); }
          | WORD '(' expression ')'         { $$ = cw_ptx_generic(p, $1.name, $3); }
          | INTEGER '(' expression ')'      { $$ = cw_ptx_masked(p, $1.bits, $3); }
          | '(' operands ')'                { $$ = cw_ptx_gather(p, PTX_GROUP, $2); }
          | '(' MODIFIER ')' expression %prec UNARY { $$ = cw_ptx_cast(p, $2.name, $4); }
          | '+' expression %prec UNARY      { $$ = cw_ptx_unary('+', $2); }
          | '-' expression %prec UNARY      { $$ = cw_ptx_unary('-', $2); }
          | '!' expression %prec UNARY      { $$ = cw_ptx_unary('!', $2); }
          | '~' expression %prec UNARY      { $$ = cw_ptx_unary('~', $2); }
          | expression '*' expression       { $$ = cw_ptx_binary(p, '*', $1, $3); }
          | expression '/' expression       { $$ = cw_ptx_binary(p, '/', $1, $3); }
          | expression '%' expression       { $$ = cw_ptx_binary(p, '%', $1, $3); }
          | expression '+' expression       { $$ = cw_ptx_binary(p, '+', $1, $3); }
          | expression '-' expression       { $$ = cw_ptx_binary(p, '-', $1, $3); }
          | expression "<<" expression      { $$ = cw_ptx_binary(p, PTX_SHIFT_LEFT, $1, $3); }
          | expression ">>" expression      { $$ = cw_ptx_binary(p, PTX_SHIFT_RIGHT, $1, $3); }
          | expression '<' expression       { $$ = cw_ptx_binary(p, '<', $1, $3); }
          | expression '>' expression       { $$ = cw_ptx_binary(p, '>', $1, $3); }
          | expression "<=" expression      { $$ = cw_ptx_binary(p, PTX_AT_MOST, $1, $3); }
          | expression ">=" expression      { $$ = cw_ptx_binary(p, PTX_AT_LEAST, $1, $3); }
          | expression "==" expression      { $$ = cw_ptx_binary(p, PTX_EQUAL, $1, $3); }
          | expression "!=" expression      { $$ = cw_ptx_binary(p, PTX_UNEQUAL, $1, $3); }
          | expression '&' expression       { $$ = cw_ptx_binary(p, '&', $1, $3); }
          | expression '^' expression       { $$ = cw_ptx_binary(p, '^', $1, $3); }
          | expression '|' expression       { $$ = cw_ptx_binary(p, '|', $1, $3); }
          | expression "&&" expression      { $$ = cw_ptx_binary(p, PTX_BOTH, $1, $3); }
          | expression "||" expression      { $$ = cw_ptx_binary(p, PTX_EITHER, $1, $3); }
          | expression '?' expression ':' expression { $$ = cw_ptx_choice($1, $3, $5); }
          ;

%%

// With custom syntax errors, bison calls this only when its stack is full.
static void yyerror(void *scanner, ptx_parser *p, const char *message)
{
    (void)scanner, (void)message;
    cw_ptx_refuse(p->site, "brackets or scopes are nested too deeply");
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, ptx_parser *p)
{
    (void)scanner;
    cw_error cause;
    if (yypcontext_token(context) == YYSYMBOL_YYEOF)
        cw_fail(&cause, "the text ends too soon");
    else
        cw_fail(&cause, "unexpected \"%.60s\"", p->token);
    yysymbol_kind_t expected[3];
    int count = yypcontext_expected_tokens(context, expected, CW_COUNT_OF(expected));
    for (int i = 0; i < count; i++)
        cw_fail_more(&cause, "%s%s", i ? " or " : ", expected ", yysymbol_name(expected[i]));
    cw_ptx_refuse(p->site, "syntax error: %s", cause.text);
}
