package shop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// ErrNotFound says that an order is gone, or has not appeared yet.
var ErrNotFound = errors.New("the shop has no such order")

var httpClient = &http.Client{Timeout: time.Minute}

// Client calls the API.
type Client struct {
	// Endpoint is the shop's URL.
	Endpoint string
}

// Place makes a new order.
func (c Client) Place(ctx context.Context, order Order) (Order, error) {
	return c.call(ctx, http.MethodPost, "", &order)
}

// Get reads an order.
func (c Client) Get(ctx context.Context, id string) (Order, error) {
	return c.call(ctx, http.MethodGet, "/"+url.PathEscape(id), nil)
}

// Change replaces the content of an order.
func (c Client) Change(ctx context.Context, order Order) (Order, error) {
	return c.call(ctx, http.MethodPut, "/"+url.PathEscape(order.ID), &order)
}

// Cancel removes an order.
func (c Client) Cancel(ctx context.Context, id string) error {
	_, err := c.call(ctx, http.MethodDelete, "/"+url.PathEscape(id), nil)
	return err
}

func (c Client) call(ctx context.Context, method, path string, send *Order) (received Order, err error) {
	var body bytes.Buffer
	if send != nil {
		if err := json.NewEncoder(&body).Encode(send); err != nil {
			return Order{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.Endpoint, "/")+"/orders"+path, &body)
	if err != nil {
		return Order{}, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Order{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusNotFound:
		err = ErrNotFound
	case response.StatusCode != http.StatusOK:
		err = fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(text))
	case err == nil && method != http.MethodDelete:
		err = json.Unmarshal(text, &received)
	}
	return received, err
}
