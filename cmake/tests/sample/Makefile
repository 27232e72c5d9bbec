# The same through pkg-config.
MDL_FRAGC := $(shell pkg-config --variable=compiler mdlfrag)
CXXFLAGS += -std=c++20 $(shell pkg-config --cflags mdlfrag)
MPICXX ?= mpicxx

all: squares host

squares: squares.fa square.o
	$(MDL_FRAGC) squares.fa square.o --depfile $@.d -o $@

libnorms.a: norms.fa
	$(MDL_FRAGC) --library norms.fa -O0 -o $@

host: host.cpp libnorms.a
	$(MPICXX) $(CXXFLAGS) $^ $(shell pkg-config --libs mdlfrag) -o $@

-include squares.d
