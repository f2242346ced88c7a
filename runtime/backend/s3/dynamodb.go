package s3

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// table is the DynamoDB table in which Terraform keeps locks and digests. Every attribute is a string.
type table struct {
	api  *dynamodb.Client
	name *string
}

type item map[string]string

func (i item) attributes() map[string]types.AttributeValue {
	attributes := map[string]types.AttributeValue{}
	for name, text := range i {
		attributes[name] = &types.AttributeValueMemberS{Value: text}
	}
	return attributes
}

// get returns an empty item if there is none.
func (t table) get(ctx context.Context, id string) (item, error) {
	out, err := t.api.GetItem(ctx, &dynamodb.GetItemInput{TableName: t.name, Key: item{"LockID": id}.attributes(), ConsistentRead: new(true)})
	if err != nil {
		return nil, t.failure("read", "GetItem", err)
	}
	found := item{}
	for name, value := range out.Item {
		if text, ok := value.(*types.AttributeValueMemberS); ok {
			found[name] = text.Value
		}
	}
	return found, nil
}

func (t table) put(ctx context.Context, content item, condition string) error {
	_, err := t.api.PutItem(ctx, &dynamodb.PutItemInput{TableName: t.name, Item: content.attributes(), ConditionExpression: &condition})
	return t.failure("write", "PutItem", err)
}

// delete takes an item only if it has the info, unless that is empty.
func (t table) delete(ctx context.Context, id, info string) error {
	in := &dynamodb.DeleteItemInput{TableName: t.name, Key: item{"LockID": id}.attributes()}
	if info != "" {
		in.ConditionExpression, in.ExpressionAttributeValues = new("Info = :info"), item{":info": info}.attributes()
	}
	_, err := t.api.DeleteItem(ctx, in)
	return t.failure("delete from", "DeleteItem", err)
}

func (t table) failure(verb, action string, err error) error {
	switch {
	case hasCode(err, "ConditionalCheckFailedException"):
		return objectstore.ErrConflict
	case hasCode(err, "ResourceNotFoundException"):
		return fmt.Errorf("the DynamoDB table %s does not exist; check DynamoDBTable and Region", *t.name)
	}
	return failure(verb, "the DynamoDB table "+*t.name, "dynamodb:"+action, err)
}

// digesting is a client that also keeps the table's digest of the state, without which Terraform refuses to read it.
// Corbel itself has no use for the digest, since S3's reads are consistent.
type digesting struct {
	*client
	table table
}

func (d *digesting) digestID() string { return d.path() + "-md5" }

// Swap has no digest while it writes, because a missing one passes and a wrong one does not.
func (d *digesting) Swap(ctx context.Context, key, etag string, data []byte) (string, error) {
	if key != d.state {
		return d.client.Swap(ctx, key, etag, data)
	}
	if err := d.table.delete(ctx, d.digestID(), ""); err != nil {
		return "", err
	}
	etag, err := d.client.Swap(ctx, key, etag, data)
	if err == nil {
		// The state is saved whatever comes of this. A digest that is there already is a successor's.
		sum := md5.Sum(data)
		_ = d.table.put(ctx, item{"LockID": d.digestID(), "Digest": hex.EncodeToString(sum[:])}, "attribute_not_exists(LockID)")
	}
	return etag, err
}

func (d *digesting) Delete(ctx context.Context, keys ...string) error {
	if slices.Contains(keys, d.state) {
		if err := d.table.delete(ctx, d.digestID(), ""); err != nil {
			return err
		}
	}
	return d.client.Delete(ctx, keys...)
}

func (d *digesting) Lock() objectstore.Lock {
	return &doubleLock{Lock: d.client.Lock(), table: d.table, id: d.path()}
}

// doubleLock is the lock object and the table's item. The item has no lease: one that is
// marked as Corbel's is a dead holder's for whoever has the object.
type doubleLock struct {
	objectstore.Lock
	table table
	// id is the item's, and info this holder's record, spelled exactly as OpenTofu would.
	id, info string
}

const corbelMark = "CorbelLeased"

func holderOf(found item) (holder backend.LockInfo) {
	_ = json.Unmarshal([]byte(found["Info"]), &holder)
	return holder
}

func (l *doubleLock) Vacant(ctx context.Context) error {
	if err := l.Lock.Vacant(ctx); err != nil {
		return err
	}
	found, err := l.table.get(ctx, l.id)
	if len(found) > 0 && found[corbelMark] == "" {
		return objectstore.Held(holderOf(found), 0)
	}
	return err
}

func (l *doubleLock) Acquire(ctx context.Context, info backend.LockInfo, length time.Duration) error {
	if err := l.Lock.Acquire(ctx, info, length); err != nil {
		return err
	}
	info.Path = l.id
	record, _ := json.Marshal(info)
	l.info = string(record)
	err := l.table.put(ctx, item{"LockID": l.id, "Info": l.info, corbelMark: "true"}, "attribute_not_exists(LockID) OR attribute_exists("+corbelMark+")")
	if errors.Is(err, objectstore.ErrConflict) {
		found, readErr := l.table.get(ctx, l.id)
		err = cmp.Or(readErr, objectstore.Held(holderOf(found), 0))
	}
	if err != nil {
		_ = l.Lock.Release(ctx) // It lapses otherwise.
	}
	return err
}

func (l *doubleLock) Renew(ctx context.Context) error  { return l.andItem(ctx, l.Lock.Renew(ctx)) }
func (l *doubleLock) Verify(ctx context.Context) error { return l.andItem(ctx, l.Lock.Verify(ctx)) }

// andItem gives up either half of the lock once the other is lost, since no Release follows a loss.
func (l *doubleLock) andItem(ctx context.Context, objectErr error) error {
	if errors.Is(objectErr, backend.ErrLockLost) {
		_ = l.table.delete(ctx, l.id, l.info)
	}
	if objectErr != nil {
		return objectErr
	}
	if found, err := l.table.get(ctx, l.id); err != nil || found["Info"] == l.info {
		return err
	}
	_ = l.Lock.Release(ctx)
	return fmt.Errorf("%w: its item was removed from the DynamoDB table", backend.ErrLockLost)
}

func (l *doubleLock) Release(ctx context.Context) error {
	err := l.table.delete(ctx, l.id, l.info)
	if errors.Is(err, objectstore.ErrConflict) {
		err = nil
	}
	return cmp.Or(err, l.Lock.Release(ctx))
}

func (l *doubleLock) Break(ctx context.Context, id string) error {
	found, err := l.table.get(ctx, l.id)
	if err != nil {
		return err
	}
	holder, err := holderOf(found), l.Lock.Break(ctx, id)
	switch {
	case len(found) > 0 && (holder.ID == id || holder.ID == ""):
		return l.table.delete(ctx, l.id, found["Info"])
	case len(found) > 0 && errors.Is(err, backend.ErrNotLocked):
		return backend.WrongID(id, holder)
	}
	return err
}
