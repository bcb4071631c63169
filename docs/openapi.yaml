openapi: 3.0.3
info:
  title: Headroom shop
  version: "1"
  description: |
    The public routes of the order and auth services. The functional suite
    (loadtest/e2e/functional) checks every response that it gets against this document.

    Errors are RFC 9457 problem documents whose `detail` names the cause. A body is UTF-8 JSON of at
    most 16 KiB, and an unknown field is an error. Headers are limited to about 16 KiB; beyond that
    the answer is a plain-text 431. An unknown path gets a 404 problem, and a wrong method a 405.
servers:
  - url: http://127.0.0.1:8080
    description: order

paths:
  /api/orders:
    parameters:
      - $ref: "#/components/parameters/Timeout"
    post:
      operationId: placeOrder
      summary: Reserve stock and charge for it
      description: |
        An answer that holds an order (201, 202, 402, or 409 as `application/json`) means that the
        order exists. A problem of the type `about:blank` means that this request wrote nothing and used
        up no key. `checkout.mode=one_tx` is broken on purpose, and can leave a charge without an order.

        **Always send an `Idempotency-Key`.** The outcome is unknown if no answer comes, or if a proxy
        answers in order's place. The customer may have paid, so repeat the request with the same key:
        without it the repeat is a second order and a second charge. Compose's nginx says so with a 502
        or 504 of the type `urn:headroom:problem:outcome-unknown`. Treat any 5xx that is not one of
        order's problems in the same way.

        The header is that of the IETF's draft "The Idempotency-Key HTTP Header Field", but some
        answers differ:

        | When | The draft | Here |
        |---|---|---|
        | A repeat arrives while the first request is still at work | 409, and the client tries again later | 202 with the pending order and its `Location` |
        | The answer is 409 | The first request has not finished | The order was cancelled, or stock is short. It never means "in progress", so do not retry it as a client of the draft would. |
        | A repeat arrives after the first request has finished | The first result again | The order as it now stands, so a 202 can be followed by a 201, 402 or 409. A problem is not stored, and its repeat is a new attempt. |

        As in the draft, the same key with other items is a 422.
      security:
        - bearer: []
      parameters:
        - name: Idempotency-Key
          in: header
          description: |
            Makes the request safe to repeat. A key belongs to one user and does not expire. A repeat
            returns the same order as it now stands, even while payment is shedding load.

            A key has at most 255 characters. It can be sent bare, or in quotes as a Structured Field
            string (RFC 9651), whose parameters are ignored: `abc` and `"abc"` are one key.
          schema: { type: string, pattern: "^[ -~]*$" }
          example: 5b1f0c52-7d0e-4a36-9c41-e2a86f3d90b7
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Basket" }
            example: { items: [{ sku: SKU-1, quantity: 1 }] }
      responses:
        "201":
          description: Paid.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Order"
                  - properties: { status: { enum: [paid] } }
        "202":
          description: |
            The stock is reserved and the payment's outcome is not known yet. The order will become
            paid, declined or cancelled: read it, or repeat the request with its key. If the provider
            gives no outcome for about a day, the order is not charged again, and may wait for a person.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Order"
                  - properties: { status: { enum: [pending] } }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "402":
          description: The provider declined the charge. The stock has been returned.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Order"
                  - properties: { status: { enum: [declined] } }
        "408": { $ref: "#/components/responses/SlowBody" }
        "409":
          description: |
            As an order: it was cancelled after the provider voided its charge, and the stock has
            been returned. As a problem: there is too little stock, and no order was made.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Order"
                  - properties: { status: { enum: [cancelled] } }
            application/problem+json:
              schema: { $ref: "#/components/schemas/Problem" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422":
          description: An unknown SKU, a quantity or key out of bounds, two different keys, or a key that was used for other items.
          content:
            application/problem+json:
              schema: { $ref: "#/components/schemas/Problem" }
        "500": { $ref: "#/components/responses/Internal" }
        "502": { $ref: "#/components/responses/DependencyFailed" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/orders/{id}:
    parameters:
      - $ref: "#/components/parameters/OrderID"
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: readOrder
      summary: Read one of your orders, or a sample
      description: Samples need no token, but a token that is sent must be good.
      security:
        - bearer: []
        - {}
      responses:
        "200":
          description: The order as it stands.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Order" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NoSuchOrder" }
        "500": { $ref: "#/components/responses/Internal" }
        "502": { $ref: "#/components/responses/DependencyFailed" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/orders/{id}/summary:
    parameters:
      - $ref: "#/components/parameters/OrderID"
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: summariseOrder
      summary: Read an order with what inventory, shipping and loyalty know of it
      description: The three are asked in parallel. If one fails, so does the summary.
      security:
        - bearer: []
        - {}
      responses:
        "200":
          description: The order and all three answers.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Summary" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NoSuchOrder" }
        "500": { $ref: "#/components/responses/Internal" }
        "502": { $ref: "#/components/responses/DependencyFailed" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/orders/{id}/receipt:
    parameters:
      - $ref: "#/components/parameters/OrderID"
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: stampOrder
      summary: Read an order with its digest
      description: It waits for a device, which is modelled by a call that blocks a thread.
      security:
        - bearer: []
        - {}
      responses:
        "200":
          description: The order and the SHA-256 of its JSON.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Receipt" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NoSuchOrder" }
        "500": { $ref: "#/components/responses/Internal" }
        "502": { $ref: "#/components/responses/DependencyFailed" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/orders/{id}/explanation:
    parameters:
      - $ref: "#/components/parameters/OrderID"
      - $ref: "#/components/parameters/Timeout"
    post:
      operationId: explainOrder
      summary: Stream an explanation of an order, and save it
      description: Its deadline is `explanation.deadline`. A body is ignored.
      security:
        - bearer: []
        - {}
      responses:
        "200":
          description: >-
            Server-sent events, each with one line of JSON: `{"text":"Order "}` for each word, and then
            `{"done":true,"order_id":1}` once the text is saved. After a failure the connection is broken off.
          content:
            text/event-stream: {}
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NoSuchOrder" }
        "408": { $ref: "#/components/responses/SlowBody" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "500": { $ref: "#/components/responses/Internal" }
        "502": { $ref: "#/components/responses/DependencyFailed" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/sessions:
    servers:
      - { url: "http://127.0.0.1:8081", description: auth }
    parameters:
      - $ref: "#/components/parameters/Timeout"
    post:
      operationId: logIn
      summary: Exchange a password for a token
      description: The accounts are `demo1` to `demo9`, with the password `demo`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [user, password]
              properties:
                user: { type: string, minLength: 1, maxLength: 64 }
                password: { type: string, format: password, minLength: 1, description: At most 72 bytes. }
            example: { user: demo1, password: demo }
      responses:
        "201":
          description: A token that lasts for `auth.session.ttl`, 12 hours by default.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [token]
                properties:
                  token: { type: string, minLength: 1 }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "408": { $ref: "#/components/responses/SlowBody" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422":
          description: The user or the password is missing.
          content:
            application/problem+json:
              schema: { $ref: "#/components/schemas/Problem" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /api/sessions/current:
    servers:
      - { url: "http://127.0.0.1:8081", description: auth }
    parameters:
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: readSession
      summary: Say whose a token is
      security:
        - bearer: []
      responses:
        "200":
          description: The token's session.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }
    delete:
      operationId: logOut
      summary: End a token's session
      description: Order caches sessions, and accepts the token for up to `order.sessions.ttl` more, 5 seconds by default.
      security:
        - bearer: []
      responses:
        "204":
          description: The session has ended.
        "400": { $ref: "#/components/responses/Malformed" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

  /health:
    servers:
      - { url: "http://127.0.0.1:8080", description: order }
      - { url: "http://127.0.0.1:8081", description: auth }
    parameters:
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: health
      summary: Say that the process answers
      description: It touches no dependency, but needs a worker like any other request.
      responses:
        "200": { $ref: "#/components/responses/OK" }
        "400": { $ref: "#/components/responses/Malformed" }
        "503": { $ref: "#/components/responses/Shed" }

  /ready:
    servers:
      - { url: "http://127.0.0.1:8080", description: order }
      - { url: "http://127.0.0.1:8081", description: auth }
    parameters:
      - $ref: "#/components/parameters/Timeout"
    get:
      operationId: ready
      summary: Say that the database can be reached
      description: A service whose pool is merely full is ready.
      responses:
        "200": { $ref: "#/components/responses/OK" }
        "400": { $ref: "#/components/responses/Malformed" }
        "500": { $ref: "#/components/responses/Internal" }
        "503": { $ref: "#/components/responses/Shed" }
        "504": { $ref: "#/components/responses/TimedOut" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: A token from POST /api/sessions. }

  parameters:
    OrderID:
      name: id
      in: path
      required: true
      description: Orders 1 to 100 are the public samples.
      schema: { type: integer, format: int64 }
    Timeout:
      name: Request-Timeout-Ms
      in: header
      description: How long the caller will wait. It can shorten `request.deadline`, never extend it. A charge that has begun goes on after it, and the answer is a 202.
      schema: { type: integer, format: int64, minimum: 1, maximum: 4294967295 }

  headers:
    Location:
      description: Where to read the order.
      required: true
      schema: { type: string, pattern: "^/api/orders/[0-9]+$" }

  responses:
    OK:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status]
            properties:
              status: { type: string, enum: [ok] }
    Malformed:
      description: The body or the Request-Timeout-Ms header cannot be read.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthorized:
      description: The token is missing, unknown, expired or logged out, or the user or password is wrong.
      headers:
        WWW-Authenticate:
          required: true
          schema: { type: string, enum: [Bearer] }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    NoSuchOrder:
      description: There is no such order, or it is another user's. The two look the same.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    SlowBody:
      description: The body did not arrive within `request.read_timeout`.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    TooLarge:
      description: The body is over 16 KiB.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Internal:
      description: A fault in the service. Its log has the cause under `trace_id`.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    DependencyFailed:
      description: |
        The dependency that `resource` names failed. With the type `urn:headroom:problem:outcome-unknown`,
        the proxy got no answer from order, which may have done the work.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/ResourceProblem" }
    Shed:
      description: The gate that `resource` names is full or unavailable. The request can be sent again.
      headers:
        Retry-After:
          description: Seconds to wait first. It is 1, 2 or 3 at random, or what an overloaded dependency asked for, up to about 5 minutes.
          required: true
          schema: { type: integer, minimum: 1 }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/ResourceProblem" }
    TimedOut:
      description: |
        The deadline passed, or the dependency that `resource` names did not answer in time. With the type
        `urn:headroom:problem:outcome-unknown`, the proxy stopped waiting for order, which may have done the work.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }

  schemas:
    Basket:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items:
          description: Lines with the same SKU are added together, and their sum must be at most 100 too.
          type: array
          minItems: 1
          maxItems: 50
          items:
            type: object
            additionalProperties: false
            required: [sku, quantity]
            properties:
              sku: { type: string, description: SKU-1 to SKU-1000. }
              quantity: { type: integer, minimum: 1, maximum: 100 }
    Order:
      type: object
      additionalProperties: false
      required: [id, status, total_cents, items]
      properties:
        id: { type: integer, format: int64, minimum: 1 }
        status:
          description: Only `pending` ever changes, and only once.
          type: string
          enum: [sample, pending, paid, declined, cancelled]
        total_cents: { type: integer, format: int64, minimum: 1 }
        items:
          description: One line for each SKU, in byte order of the SKUs.
          type: array
          minItems: 1
          maxItems: 50
          items:
            type: object
            additionalProperties: false
            required: [sku, quantity, price_cents]
            properties:
              sku: { type: string }
              quantity: { type: integer, minimum: 1, maximum: 100 }
              price_cents: { type: integer, format: int64, minimum: 1, description: The price of one when it was ordered. }
    Receipt:
      type: object
      additionalProperties: false
      required: [order, digest]
      properties:
        order: { $ref: "#/components/schemas/Order" }
        digest: { type: string, pattern: "^[0-9a-f]{64}$" }
    Summary:
      type: object
      additionalProperties: false
      required: [order, inventory, shipping, loyalty]
      properties:
        order: { $ref: "#/components/schemas/Order" }
        inventory:
          type: object
          required: [order_id, warehouse]
          properties:
            order_id: { type: integer, format: int64 }
            warehouse: { type: string }
        shipping:
          type: object
          required: [order_id, days]
          properties:
            order_id: { type: integer, format: int64 }
            days: { type: integer }
        loyalty:
          type: object
          required: [order_id, points]
          properties:
            order_id: { type: integer, format: int64 }
            points: { type: integer }
    Session:
      type: object
      additionalProperties: false
      required: [user_id, user, expires_at]
      properties:
        user_id: { type: integer, format: int64 }
        user: { type: string }
        expires_at: { type: string, format: date-time }
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, detail]
      properties:
        type:
          description: The services send `about:blank`. Only a proxy sends the other, as a 502 or 504.
          type: string
          enum: ["about:blank", "urn:headroom:problem:outcome-unknown"]
        title: { type: string }
        status: { type: integer, minimum: 400, maximum: 599 }
        detail: { type: string, minLength: 1, description: The cause. }
        resource: { type: string, description: The gate that was full or the dependency that failed. }
        trace_id: { type: string, pattern: "^[0-9a-f]{32}$" }
    ResourceProblem:
      allOf:
        - $ref: "#/components/schemas/Problem"
        - required: [resource]
