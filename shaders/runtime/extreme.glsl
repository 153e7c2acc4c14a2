// One step of argmin or argmax. A negative place means that nothing has been found. NaN fails both tests.
fold_t next = fr_cast(fold, fold_next);
bool found = place.x >= 0, offered = PLACE.x >= 0;
if (offered && (next BETTER fold || (!found && next == fold))) {
    fold = next;
    place = PLACE;
}
