SOURCES += $(wildcard frontend/page/*.c)
