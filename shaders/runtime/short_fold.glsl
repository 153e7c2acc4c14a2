// Folds a short axis in quads. Each value is marked as given, as a sweep's variable is, so that the arithmetic is the
// same as a sweep's.
fold = fr_given(fold_identity());
for (int fr_first = 0; fr_first < SIZE; fr_first += QUAD) {
    fold_t fr_quad = fr_given(fold_identity());
    for (int fr_i = fr_first; fr_i < min(fr_first + QUAD, SIZE); fr_i++) {
#if FACTOR
        fold_t fr_next = fr_given(fr_quad + fold_from(AT) * fold_factor(AT));
#else
        fold_t fr_next = fr_given(fold_combine(fr_quad, fr_cast(fold, fold_from(AT))));
#endif
        fr_quad = WANTED ? fr_next : fr_quad;
    }
    fold = fr_first == 0 ? fr_quad : fr_given(fold_combine(fold, fr_quad));
}
