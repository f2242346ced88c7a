//go:build acceptance

package s3

import (
	"crypto/md5"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func (f fixture) createTable() table {
	f.DynamoDBTable = f.Bucket
	assert.ErrorContains(f, f.LockError(), "the DynamoDB table "+f.Bucket+" does not exist")
	direct, _ := f.Direct()
	locks := direct.(*digesting).table
	_, err := locks.api.CreateTable(f.Context(), &dynamodb.CreateTableInput{
		TableName: locks.name, BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("LockID"), AttributeType: types.ScalarAttributeTypeS}},
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("LockID"), KeyType: types.KeyTypeHash}},
	})
	require.NoError(f, err)
	return locks
}

// tableAlone is a backend whose block has OpenTofu lock with DynamoDB and nothing else.
type tableAlone struct{ backend.Backend }

func (b tableAlone) Block() (string, []program.BackendArgument) {
	kind, arguments := b.Backend.Block()
	return kind, slices.DeleteFunc(arguments, func(a program.BackendArgument) bool { return a.Name == "use_lockfile" })
}

func withDynamoDB(f fixture) {
	locks, subject := f.createTable(), f.Subject()
	subject.Backend = tableAlone{subject.Backend.(backend.Backend)}
	statetest.WithOpenTofu(f.T, subject, f.environ()...)

	direct, _ := f.Direct()
	stored, err := direct.Get(f.Context(), key, 1<<20, nil)
	require.NoError(f, err)
	digest, err := locks.get(f.Context(), f.Bucket+"/"+key+"-md5")
	require.NoError(f, err)
	assert.Equal(f, fmt.Sprintf("%x", md5.Sum(stored.Data)), digest["Digest"])

	session := f.Begin()
	locked, _ := errors.AsType[*store.LockedError](f.LockError())
	lab.Tofu{Dir: subject.Dir, Env: append(f.environ(), "TF_WORKSPACE=default")}.Run(f, "force-unlock", "-force", locked.Holder.ID)
	_, err = session.Begin(statetest.Creation("never"))
	assert.ErrorIs(f, err, backend.ErrLockLost)
	assert.Error(f, session.Close())
	require.NoError(f, f.Begin().Close())
}

func tableLockLapses(f fixture) {
	locks, id := f.createTable(), f.Bucket+"/"+key
	require.NoError(f, locks.put(f.Context(), item{"LockID": id, "Info": `{"ID": "theirs"}`}, "attribute_not_exists(LockID)"))
	assert.ErrorContains(f, f.LockError(), `force-unlock "theirs"`)
	assert.ErrorContains(f, f.Store().ForceUnlock(f.Context(), "other"), "does not have the ID")
	require.NoError(f, f.Store().ForceUnlock(f.Context(), "theirs"))

	require.NoError(f, locks.put(f.Context(), item{"LockID": id, "Info": `{"ID": "dead"}`, corbelMark: "true"}, "attribute_not_exists(LockID)"))
	f.Put(key+".tflock", `{"ID": "dead", "CorbelLeaseSeconds": 1}`)
	applyTwice(f.Objects)
	left, err := locks.get(f.Context(), id)
	require.NoError(f, err)
	assert.Empty(f, left)
}
