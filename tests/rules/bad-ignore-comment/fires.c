/* codeanalyze: ignore(review) */
int total;
