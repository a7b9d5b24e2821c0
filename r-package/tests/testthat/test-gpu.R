test_that("a missing CUDA library is named, and nothing runs on the CPU in its place", {
  forest <- rfArb(Species ~ ., iris, nTree = 50, seed = 1)
  withr::local_envvar(WEALD_CUDA_LIBRARY = file.path(tempdir(), "absent.so"))
  cause <- "needs weald's CUDA library.*absent"
  expect_error(rfArb(Species ~ ., iris, device = "cuda"), cause, class = "wealdError")
  expect_error(predict(forest, iris, device = "cuda"), cause, class = "wealdError")
})
