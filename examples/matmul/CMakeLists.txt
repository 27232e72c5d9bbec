mdlfrag_add_program(matmul SOURCES ring.mdl matmul.cpp OPTIONS -I${MDLFRAG_CBLAS_FOLDER} ${MDLFRAG_OPENBLAS})
