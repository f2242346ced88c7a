# Corbel generated main.tf. Change the Go program, not this file.

module "vpc" {
  source = "./modules/vpc"
}

resource "aws_iam_role" "control" {
  assume_role_policy = jsonencode({
    Statement = [
      {
        Action = "sts:AssumeRole"
        Effect = "Allow"
        Principal = {
          Service = "eks.amazonaws.com"
        }
      },
    ]
    Version = "2012-10-17"
  })

  name = "fleet-control"
}

resource "aws_iam_role_policy_attachment" "control" {
  for_each = toset(["AmazonEKSClusterPolicy"])

  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
  role       = aws_iam_role.control.name
}

resource "aws_eks_cluster" "this" {
  name     = "fleet"
  role_arn = aws_iam_role.control.arn

  vpc_config {
    subnet_ids = module.vpc.public_subnet_ids
  }

  depends_on = [aws_iam_role_policy_attachment.control]
}

resource "aws_iam_role" "nodes" {
  assume_role_policy = jsonencode({
    Statement = [
      {
        Action = "sts:AssumeRole"
        Effect = "Allow"
        Principal = {
          Service = "ec2.amazonaws.com"
        }
      },
    ]
    Version = "2012-10-17"
  })

  name = "fleet-nodes"
}

resource "aws_iam_role_policy_attachment" "nodes" {
  for_each = toset([
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonEC2ContainerRegistryReadOnly",
  ])

  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
  role       = aws_iam_role.nodes.name
}

resource "aws_eks_node_group" "batch" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "batch"
  node_role_arn   = aws_iam_role.nodes.arn
  subnet_ids      = module.vpc.public_subnet_ids

  scaling_config {
    desired_size = 1
    max_size     = 3
    min_size     = 1
  }

  lifecycle {
    ignore_changes = [scaling_config[0].desired_size, remote_access]
  }

  depends_on = [aws_iam_role_policy_attachment.nodes]
}

resource "aws_db_subnet_group" "orders" {
  name       = "orders"
  subnet_ids = module.vpc.public_subnet_ids
}

resource "random_password" "owner" {
  length  = 24
  special = false
}

resource "aws_db_instance" "orders" {
  allocated_storage      = 20
  db_name                = "orders"
  db_subnet_group_name   = aws_db_subnet_group.orders.name
  engine                 = "postgres"
  identifier             = "orders"
  instance_class         = "db.t4g.micro"
  password               = random_password.owner.result
  skip_final_snapshot    = true
  username               = "owner"
  vpc_security_group_ids = [module.vpc.internal_security_group_id]
}

resource "kubernetes_namespace_v1" "orders" {
  metadata {
    name = "orders"
  }
}

resource "kubernetes_config_map_v1" "database" {
  data = {
    host = aws_db_instance.orders.address
    name = aws_db_instance.orders.db_name
    port = tostring(aws_db_instance.orders.port)
  }

  metadata {
    name      = "database"
    namespace = kubernetes_namespace_v1.orders.metadata[0].name
  }
}
