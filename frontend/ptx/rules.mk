PTX_GEN := $(BUILD)/gen/ptx
SOURCES += $(wildcard frontend/ptx/*/*.c)
GENERATED_SOURCES += $(PTX_GEN)/grammar.c $(PTX_GEN)/scanner.c
GENERATED_HEADERS += $(PTX_GEN)/grammar.h

$(PTX_GEN)/grammar.c $(PTX_GEN)/grammar.h &: frontend/ptx/parse/grammar.y
	$(call announce,BISON,$<)
	bison -Wall --defines=$(PTX_GEN)/grammar.h -o $(PTX_GEN)/grammar.c $<

$(PTX_GEN)/scanner.c: frontend/ptx/parse/scanner.l
	$(call announce,FLEX,$<)
	flex -o $@ $<
