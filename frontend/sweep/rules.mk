SOURCES += $(wildcard frontend/sweep/*.c)
