"""The tests that replacing all code must fail, as patterns after "test.test_"."""

WARM_UP = "it expects the original code to be specialised, and only the copy runs"

EXPECTED = {
    "descr.*.test_slots": "it counts the collector's objects, and the cache adds some",
    "generators.__test__.syntax": "it expects gi_code to be the function's __code__",
    "monitoring.TestLocalEvents.*": "events that are set on the original do not fire in the copy",
    "monitoring.*.test_no_unwind_for_shim_frame": WARM_UP,
    "dis.Dis*Tests.test_*_specialize": WARM_UP,
    "dis.Dis*Tests.test_show_caches": WARM_UP,
    "dis.Dis*Tests.test_super_instructions": WARM_UP,
    "opcache.TestCallCache.test_assign_init_code": WARM_UP,
    "opcache.TestRacesDoNotCrash.*": WARM_UP,
}
