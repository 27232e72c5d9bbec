# The same through pkg-config.
MDL_FRAGC := $(shell pkg-config --variable=compiler mdlfrag)
CXXFLAGS += -std=c++20 $(shell pkg-config --cflags mdlfrag)
MPICXX ?= mpicxx
MPIFC ?= mpif90

all: squares host fortran_host

squares: squares.fa square.o
	$(MDL_FRAGC) squares.fa square.o --depfile $@.d -o $@

libnorms.a: norms.fa
	$(MDL_FRAGC) --library norms.fa -O0 -o $@

host: host.cpp libnorms.a
	$(MPICXX) $(CXXFLAGS) $^ $(shell pkg-config --libs mdlfrag) -o $@

libdoubles.so: doubles.fa double_block.f90
	$(MDL_FRAGC) --fortran $^ -O0 -o $@

fortran_host: fortran_host.f90 libdoubles.so
	$(MPIFC) $(shell pkg-config --variable=fortran mdlfrag) doubles.f90 $^ -Wl,-rpath,'$$ORIGIN' -o $@

-include squares.d
