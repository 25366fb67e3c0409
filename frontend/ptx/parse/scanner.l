/* The tokens of PTX. An opcode with its modifiers is one word, and no opcode is reserved. */

%option reentrant bison-bridge prefix="cw_ptx_yy" extra-type="ptx_parser *"
%option 8bit batch never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%top {
#include "ptx/grammar.h"

#include <string.h>
}

%{
#define YYSTYPE CW_PTX_YYSTYPE
#define YY_USER_ACTION yyextra->token = yytext;
#define YY_FATAL_ERROR(message) refuse_for_flex(message, yyscanner)
#define WORD(kind) return word(yylval, yyextra, yytext, yyleng), kind
#define LITERAL(kind, ...) return yylval->operand = (__VA_ARGS__), kind

static _Noreturn void refuse_for_flex(const char *message, yyscan_t scanner);
static void yy_fatal_error(const char *message, yyscan_t scanner) __attribute__((unused));

static void word(YYSTYPE *value, ptx_parser *parser, const char *text, size_t length)
{
    value->word = (ptx_word){cw_ptx_intern(parser->module, text, length), parser->site->line, text};
}

static ptx_operand bit_pattern(ptx_parser *parser, ptx_operand_kind kind, const char *digits)
{
    return (ptx_operand){.kind = kind, .bits = cw_ptx_integer(parser, digits, 16).bits};
}
%}

%x COMMENT SECTION VERSION

follow      [a-zA-Z0-9_$]
identifier  [a-zA-Z_]{follow}*|[$%]{follow}+
modifier    \.{follow}+(::{follow}+)*
rest        [^\r\n]*
hex         [0-9a-fA-F]
exponent    [eE][-+]?[0-9]+

%%

<*>\r\n|\r|\n                { yyextra->site->line++; }
<*>[ \t\f\v]+                { }
<INITIAL,SECTION>"//"{rest}  { }
"@@DWARF"{rest}              { }
    /* The C preprocessor's line markers. Messages count the lines of the text itself. */
"#"[ \t]*("line"[ \t]+)?[0-9]{rest} { }

"/*"                         { BEGIN COMMENT; }
<COMMENT>"*/"                { BEGIN INITIAL; }
<COMMENT>[^*\r\n]+|"*"       { }
<COMMENT><<EOF>>             { cw_ptx_refuse(yyextra->site, "the text ends inside a comment"); }

    /* Sections hold only debugging data. */
".section"                   { BEGIN SECTION; }
<SECTION>"{"                 { yyextra->section_depth++; }
<SECTION>"}"                 {
                                 if (yyextra->section_depth == 0)
                                     return '}';
                                 if (--yyextra->section_depth == 0)
                                     BEGIN INITIAL;
                             }
<SECTION>[^{}/\r\n]+|"/"     { }
<SECTION><<EOF>>             { cw_ptx_refuse(yyextra->site, "the text ends inside a .section"); }

".version"                   { BEGIN VERSION; }
<VERSION>[0-9]+"."[0-9]+     { BEGIN INITIAL; cw_ptx_set_version(yyextra, yytext); return T_VERSION; }
<VERSION>.                   { cw_ptx_refuse(yyextra->site, "expected a .version such as 8.0"); }

".target"                    { return T_TARGET; }
".address_size"              { return T_ADDRESS_SIZE; }
".file"                      { return T_FILE; }
".loc"                       { return T_LOC; }
".pragma"                    { return T_PRAGMA; }
".alias"                     { return T_ALIAS; }
".entry"                     { return T_ENTRY; }
".func"                      { return T_FUNC; }
".extern"                    { return T_EXTERN; }
".visible"                   { return T_VISIBLE; }
".weak"                      { return T_WEAK; }
".common"                    { return T_COMMON; }
".align"                     { return T_ALIGN; }
".attribute"                 { return T_ATTRIBUTE; }
".branchtargets"             { return T_BRANCH_TARGETS; }
".calltargets"               { return T_CALL_TARGETS; }
".callprototype"             { return T_CALL_PROTOTYPE; }
".reg"|".tex"                { WORD(T_SPACE); }

0[xX]{hex}+U?                { LITERAL(T_INTEGER, cw_ptx_integer(yyextra, yytext, 16)); }
0[bB][01]+U?                 { LITERAL(T_INTEGER, cw_ptx_integer(yyextra, yytext + 2, 2)); }
0[0-7]*U?                    { LITERAL(T_INTEGER, cw_ptx_integer(yyextra, yytext, 8)); }
[1-9][0-9]*U?                { LITERAL(T_INTEGER, cw_ptx_integer(yyextra, yytext, 10)); }
0[fF]{hex}{8}                { LITERAL(T_REAL, bit_pattern(yyextra, PTX_SINGLE, yytext + 2)); }
0[dD]{hex}{16}               { LITERAL(T_REAL, bit_pattern(yyextra, PTX_DOUBLE, yytext + 2)); }
[0-9]+"."[0-9]*{exponent}?   |
"."[0-9]+{exponent}?         |
[0-9]+{exponent}             { LITERAL(T_REAL, cw_ptx_decimal(yyextra, yytext)); }
[0-9]{follow}*               { cw_ptx_refuse(yyextra->site, "malformed number %.40s", yytext); }

{identifier}{modifier}*      { WORD(T_WORD); }
{modifier}                   {
                                 cw_space space = cw_ptx_space_named(yytext + 1, yyleng - 1);
                                 WORD(space == CW_SPACE_GENERIC ? T_MODIFIER : T_SPACE);
                             }
\"nounroll\"                 { WORD(T_NO_UNROLL); }
\"([^"\\\n]|\\.)*\\?\"       { WORD(T_STRING); }

"<<"                         { return T_SHIFT_LEFT; }
">>"                         { return T_SHIFT_RIGHT; }
"<="                         { return T_AT_MOST; }
">="                         { return T_AT_LEAST; }
"=="                         { return T_EQUAL; }
"!="                         { return T_UNEQUAL; }
"&&"                         { return T_BOTH; }
"||"                         { return T_EITHER; }
[-+*/%&|^~!<>?:;,=@(){}[\]]  { return yytext[0]; }

[!-~]                        { cw_ptx_refuse(yyextra->site, "unexpected character %c", *yytext); }
.                            { cw_ptx_refuse(yyextra->site, "unexpected byte 0x%02x", *yytext & 255); }

%%

static void refuse_for_flex(const char *message, yyscan_t scanner)
{
    cw_ptx_refuse(yyget_extra(scanner)->site, "%s", message);
}

// The scanner lives in the scratch arena. It reads from one buffer, so it never has to grow.
void *yyalloc(yy_size_t bytes, yyscan_t scanner)
{
    return cw_ptx_allocate(yyget_extra(scanner)->scratch, bytes);
}

void *yyrealloc(void *old, yy_size_t bytes, yyscan_t scanner)
{
    (void)old, (void)bytes;
    refuse_for_flex("the scanner's buffer cannot grow", scanner);
}

void yyfree(void *old, yyscan_t scanner)
{
    (void)old, (void)scanner;
}

// Drops a byte order mark and the NULs with which a container pads the text.
static const char *trim(ptx_site *site, const char *text, size_t *bytes)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (*bytes >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0) {
        text += strlen(mark);
        *bytes -= strlen(mark);
    }
    while (*bytes && text[*bytes - 1] == '\0')
        --*bytes;
    if (*bytes == 0)
        cw_ptx_refuse(site, "the module is empty");
    if (memchr(text, '\0', *bytes))
        cw_ptx_refuse(site, "this is not PTX text: it holds a NUL byte");
    return text;
}

void cw_ptx_parse_unit(ptx_parser *parser, const char *text, size_t bytes)
{
    text = trim(parser->site, text, &bytes);
    cw_ptx_predeclare(parser);

    // Flex writes into its buffer, and wants two NULs at the end. Profiles quote lines of it, and
    // want one before the first.
    char *buffer = (char *)cw_ptx_allocate(&parser->module->arena, bytes + 3) + 1;
    memcpy(buffer, text, bytes);
    parser->files = (ptx_map){0};
    yyscan_t scanner;
    yylex_init_extra(parser, &scanner);
    yy_scan_buffer(buffer, bytes + 2, scanner);
    cw_ptx_yyparse(scanner, parser);
}
