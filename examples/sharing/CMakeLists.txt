mdlfrag_add_program(sieve SOURCES sieve.fa)
mdlfrag_add_program(hailstones SOURCES hailstones.fa hailstones.cpp)
