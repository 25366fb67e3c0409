# What `make install` adds under share/, and the two forms of a release.
VERSION := $(shell sed -n 's/^.define CW_VERSION "\(.*\)"/\1/p' frontend/config/options.h)
SHARE = $(DESTINATION)/share
PACKAGE_ROOT = $(abspath $(BUILD))/package

.PHONY: install-share dist deb

PRODUCTS += $(BUILD)/cowarp.1
$(BUILD)/cowarp.1: packaging/manual.sh $(COWARP)
	$(call announce,GEN)
	sh $< $(COWARP) > $@

install: install-share
install-share: all
	install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/cowarp.1
	install -D -m 644 packaging/completion.bash "$(SHARE)/bash-completion/completions/cowarp"
	install -D -m 644 -t "$(SHARE)/cowarp/configs" configs/*.ini
	install -D -m 644 -t "$(SHARE)/cowarp/examples" integration/example/*
	install -D -m 644 -t "$(SHARE)/cowarp/proto" proto/*.proto
	install -D -m 644 -t "$(SHARE)/doc/cowarp" README.md LICENSE
	install -D -m 644 -t "$(SHARE)/doc/cowarp/docs" docs/*

# Of the last commit.
dist:
	$(call announce,DIST,$(BUILD)/cowarp-$(VERSION).tar.gz) $(BUILD)
	git archive --prefix=cowarp-$(VERSION)/ --output=$(BUILD)/cowarp-$(VERSION).tar.gz HEAD

ifeq ($(sort $(filter deb install,$(MAKECMDGOALS))),deb install)
$(error `make deb` installs into the package, so run `make install` by itself)
endif
deb: DESTINATION = $(PACKAGE_ROOT)/debian/cowarp/usr
deb: install
	sh packaging/deb.sh "$(PACKAGE_ROOT)" $(VERSION) "$(abspath $(BUILD))"
