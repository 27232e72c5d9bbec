# The same through pkg-config.
MDL_FRAGC := $(shell pkg-config --variable=compiler mdlfrag)
CXXFLAGS += -std=c++20 $(shell pkg-config --cflags mdlfrag)

squares: squares.fa square.o
	$(MDL_FRAGC) squares.fa square.o --depfile $@.d -o $@

-include squares.d
