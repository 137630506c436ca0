# Each part has a tasks.sh, which installs what it needs. `make test PARTS=core` runs one part.
PARTS = core bindings/cli bindings/c bindings/python bindings/wasm bindings/php bindings/java examples/browser examples/storefront tests fuzz benches

.PHONY: demo test lint bench dist soak
.NOTPARALLEL:

demo:
	@examples/demo/run.sh $(if $(KEYS),"$(KEYS)")

test: lint

test lint dist soak:
	@set -e; for part in $(PARTS); do echo "== $$part: $@"; $$part/tasks.sh $@; done

# A run of every part is recorded in docs/performance.md.
bench:
	@RECORD=$(filter file,$(origin PARTS)) benches/tasks.sh report $(addprefix ../,$(PARTS))
