package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/corbel-iac/corbel/internal/diag"
)

const (
	maxDocumentBytes = 32 << 20
	maxDownloadBytes = 2 << 30
	retries          = 3
)

// Tests shorten these.
var (
	firstRetryWait = 500 * time.Millisecond
	stallTimeout   = time.Minute
)

var (
	errNotFound  = errors.New("404 Not Found")
	errTooLarge  = errors.New("it is larger than the limit")
	errDowngrade = errors.New("it redirects from HTTPS to HTTP")
)

// web holds the connections of one call.
type web struct {
	api, downloads *http.Client
	logins         logins
	// offline says how to do without the network, if there is a way.
	offline string
}

func newWeb(transport http.RoundTripper, env map[string]string) *web {
	if transport == nil {
		pooled := cleanhttp.DefaultPooledTransport()
		pooled.ResponseHeaderTimeout = stallTimeout
		transport = pooled
	}
	logins := newLogins(transport, env)
	return &web{
		api:       &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		downloads: &http.Client{Transport: logins, CheckRedirect: checkRedirect},
		logins:    logins,
	}
}

func (w *web) close() { w.api.CloseIdleConnections() }

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0].URL
	if next.URL.Host != first.Host { // net/http would still send it to other ports and subdomains.
		next.Header.Del("Authorization")
	}
	switch {
	case first.Scheme == "https" && next.URL.Scheme != "https":
		return errDowngrade
	case len(earlier) >= 10:
		return errors.New("stopped after 10 redirects")
	}
	return nil
}

// client makes one job's requests to a registry or a mirror.
type client struct {
	web *web
	reporter
	// host is empty for downloads.
	host, token string
}

// forDownloads is for archives, checksums and signatures. They often live on other servers, so they get no token.
func (c client) forDownloads() client { return client{web: c.web, reporter: c.reporter} }

// json returns the URL after redirects, to which those in the document are relative.
func (c client) json(ctx context.Context, address *url.URL, into any) (*url.URL, error) {
	content, final, err := c.read(ctx, address)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return nil, fmt.Errorf("%s did not answer with the JSON of a registry or mirror: %w", display(address), err)
	}
	return final, nil
}

func (c client) read(ctx context.Context, address *url.URL) (content []byte, final *url.URL, err error) {
	err = c.get(ctx, address, maxDocumentBytes, func(response *http.Response, body io.Reader) (err error) {
		final = response.Request.URL
		content, err = io.ReadAll(body)
		return err
	})
	return content, final, err
}

func (c client) download(ctx context.Context, address *url.URL, path string, limit int64) error {
	c.say(Fetching, "")
	return c.get(ctx, address, limit, func(response *http.Response, body io.Reader) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		meter := &meter{reporter: c.reporter, total: response.ContentLength, last: time.Now()}
		if _, err = io.Copy(io.MultiWriter(file, meter), body); err == nil {
			c.received(meter.done, meter.total)
		}
		return errors.Join(err, file.Close())
	})
}

// get calls consume with a successful response, and starts over if that breaks off.
func (c client) get(ctx context.Context, address *url.URL, limit int64, consume func(*http.Response, io.Reader) error) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "Corbel")
	if c.token != "" && address.Scheme == "https" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	request.SetResponseHandler(func(response *http.Response) error {
		if !succeeded(response) {
			return nil
		}
		return consumeWithin(response, limit, consume)
	})
	response, err := c.retrying().Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	return c.explain(address, response, err)
}

func (c client) retrying() *retryablehttp.Client {
	var cause error
	connections := c.web.api
	if c.host == "" {
		connections = c.web.downloads
	}
	return &retryablehttp.Client{
		HTTPClient: connections, RetryMax: retries, RetryWaitMin: firstRetryWait, RetryWaitMax: 8 * firstRetryWait,
		Backoff: func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
			c.say(Retrying, cause.Error())
			return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), stallTimeout)
		},
		CheckRetry: func(ctx context.Context, response *http.Response, err error) (bool, error) {
			if cause = causeOf(response, err); isPermanent(err) {
				return false, nil
			}
			return retryablehttp.DefaultRetryPolicy(ctx, response, err)
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func succeeded(response *http.Response) bool {
	return response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNoContent
}

func isPermanent(err error) bool {
	_, onDisk := errors.AsType[*fs.PathError](err)
	return onDisk || errors.Is(err, errTooLarge) || errors.Is(err, errDowngrade)
}

// causeOf leaves out the URL, whose query may be a credential.
func causeOf(response *http.Response, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the download was cut off")
	case err != nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return errNotFound
	default:
		return fmt.Errorf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
}

func (c client) explain(address *url.URL, response *http.Response, err error) error {
	if err == nil && succeeded(response) {
		return nil
	}
	failure := fmt.Errorf("cannot get %s: %w", display(address), causeOf(response, err))
	problem := diag.Errorf(diag.Pos{}, "%v", failure)
	switch {
	case isPermanent(err) || errors.Is(failure, errNotFound):
		return failure
	case err != nil || response.StatusCode >= http.StatusInternalServerError:
		return problem.Mend("Check the network and any proxy, then try again.%s", c.web.offline)
	case response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden:
		return failure
	case c.host == "":
		return problem.Mend("%s", c.web.logins.advice(response.Request.URL.Host))
	default:
		return problem.Mend("Put a valid token in TF_TOKEN_%s, or in a credentials block of your CLI configuration file.",
			strings.NewReplacer("-", "__", ".", "_").Replace(c.host))
	}
}

func display(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}
