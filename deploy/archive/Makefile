.PHONY: tools install

tools:
	@sh loadtest/scripts/install-tools.sh

install:
	@sh loadtest/scripts/install.sh
