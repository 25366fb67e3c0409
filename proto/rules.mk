PROTOS := $(wildcard proto/*.proto)
GENERATED_SOURCES += $(PROTOS:%.proto=$(BUILD)/gen/%.pb-c.c)
GENERATED_HEADERS += $(PROTOS:%.proto=$(BUILD)/gen/%.pb-c.h)

$(BUILD)/gen/proto/%.pb-c.c $(BUILD)/gen/proto/%.pb-c.h: proto/%.proto $(PROTOS)
	$(call announce,PROTOC,$<)
	protoc-c --c_out=$(BUILD)/gen $<
