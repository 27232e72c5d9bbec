#ifndef TOKENS
#define TOKENS 4
#endif
