package pool

// AWSLists must all be proved by the acceptance test.
var AWSLists = awsLists
